package plan_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
	"github.com/morphcheck/morphcheck/plan"
	"github.com/morphcheck/morphcheck/validate"
)

func TestImportNamesWhatItRemoves(t *testing.T) {
	for _, test := range []struct{ live, written, want string }{
		{`livenessProbe: {tcpSocket: {port: 1}, periodSeconds: 3}`, `livenessProbe: {httpGet: {port: 1}}`, "livenessProbe.tcpSocket"},
		{`env: [{name: A, value: a}, {name: B, value: b}]`, `env: [{name: A, valueFrom: {fieldRef: {fieldPath: a}}}]`, "env[0].value"},
		{`ports: [{containerPort: 1}, {name: web, containerPort: 2}]`, `ports: [{name: web, containerPort: 3}]`, "ports[1]"},
		{`securityContext: {seccompProfile: {type: Localhost, localhostProfile: a}}`, `securityContext: {seccompProfile: {type: RuntimeDefault}}`,
			"securityContext.seccompProfile.localhostProfile"},
		{`image: "a:1", imagePullPolicy: IfNotPresent`, `image: a`, "imagePullPolicy"},
	} {
		w := newWorld(t)
		w.state, _ = plan.Import("apiVersion=apps/v1,kind=Deployment,name=a")
		w.live = w.deployment(test.live)
		w.refresh()
		_, found := w.planner.Plan(w.state, w.config(w.deployment(test.written)))
		assert.Contains(t, textOf(found), container+test.want+": will be removed")
		assert.Equal(t, 1, strings.Count(textOf(found), container+test.want), "it is not also said to be kept")
		assert.Equal(t, 1, strings.Count(textOf(found), "will be removed"))
	}
}

func TestImportDoesNotNameWhatTheServerFilledIn(t *testing.T) {
	for written, filled := range map[string][2]string{
		`{apiVersion: v1, kind: Pod, spec: {containers: [{name: a, resources: {limits: {cpu: "1"}}}]}}`: {"spec.containers",
			`[{name: a, resources: {limits: {cpu: "1"}, requests: {cpu: "1"}}}]`},
		`{apiVersion: apps/v1, kind: StatefulSet, spec: {volumeClaimTemplates: [{metadata: {name: a}}]}}`: {"spec.volumeClaimTemplates",
			`[{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}, status: {phase: Pending}}]`},
	} {
		w := newWorld(t)
		manifest := w.with(w.parse(written), "metadata", "{name: a, namespace: default}")
		w.state, _ = plan.Import("name=a,apiVersion=" + manifest.Get("apiVersion").Text() + ",kind=" + manifest.Get("kind").Text())
		w.live = w.with(manifest, filled[0], filled[1])
		w.refresh()
		_, found := w.planner.Plan(w.state, w.config(manifest))
		assert.Empty(t, textOf(found))
	}
}

func TestDescribedManifestClaimsNoField(t *testing.T) {
	w := newWorld(t)
	imported, _ := plan.Import("apiVersion=example.com/v1,kind=Crate,name=a")
	w.live = w.with(w.with(w.crate(`{size: 1, lid: tin, notes: {a: b}}`), "status.phase", "Up"), "metadata.uid", "one")
	w.change("metadata.annotations", `{example.com/original: '{"spec": {"notes": {"a": "b"}}}'}`)
	read, err := w.planner.Read(imported, w.object())
	require.NoError(t, err)
	assert.True(t, read.Manifest.IsNull())

	w.state, err = w.planner.Describe(imported, w.object())
	require.NoError(t, err)
	assert.Equal(t, leaves(tfvalue.Build(w.crate(`{size: 1, notes: {a: b}}`), nil)), leaves(w.state.Manifest))
	assert.Equal(t, map[string]string{"metadata.resourceVersion": "?"}, w.changes(w.crate(`{size: 1}`)))
	assert.Equal(t, "b", leaves(w.plan(w.crate(`{size: 1}`)).Planned.Object)["spec.notes.a"])
}

func TestOnImmutable(t *testing.T) {
	const selector, class = "spec.selector.matchLabels", "spec.storageClassName"
	for _, test := range []struct {
		name, mode, path, value string
		duringApply, replace    bool
		warnings                int
	}{
		{name: "auto", mode: "auto", path: selector, value: "{}", replace: true, warnings: 1},
		{name: "fail", mode: "fail", path: selector, value: "{}", warnings: 1},
		{name: "unknown", mode: "replace", path: class, value: `"?"`},
		{name: "during apply", mode: "auto", path: selector, value: "{}", duringApply: true, warnings: 1},
		{name: "a claim", mode: "auto", path: class, value: "fast", warnings: 1},
		{name: "a claim, when asked to", mode: "replace", path: class, value: "fast", replace: true, warnings: 1},
		{name: "a default is written out", mode: "replace", path: "spec.volumeMode", value: "Filesystem"},
	} {
		t.Run(test.name, func(t *testing.T) {
			w := newWorld(t)
			w.planner.Validator, w.settings.OnImmutable = validate.New(), test.mode
			written := w.parse(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a, namespace: default},
  spec: {accessModes: [ReadWriteOnce], storageClassName: slow, resources: {requests: {storage: 1Gi}}}}`)
			if test.path == selector {
				written = w.with(w.deployment("image: one"), "spec.selector.matchExpressions", "[{key: app, operator: Exists}]")
			}
			w.apply(written)
			w.planner.NothingRead = test.duringApply
			change, found := w.planner.Plan(w.state, w.config(w.with(written, test.path, test.value)))
			require.NoError(t, found.Err())
			assert.Equal(t, test.replace, change.Replace)
			require.Len(t, found, test.warnings)
			for _, warning := range found {
				assert.Contains(t, warning.Help, "on_immutable")
			}
		})
	}
}

// A webhook's rewrite of an immutable field would otherwise make each edit a replacement.
func TestRewrittenImmutableFieldReplacesNothing(t *testing.T) {
	w := newWorld(t)
	w.planner.Validator, w.settings.OnImmutable = validate.New(), "auto"
	w.admit = func(v *tree.Value) *tree.Value { return w.with(v, "provisioner", "rewritten") }
	class := w.parse(`{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a}, provisioner: disk}`)
	w.apply(class)
	assert.False(t, w.plan(w.with(class, "metadata.labels.a", "b")).Replace)
	assert.True(t, w.plan(w.with(class, "parameters.a", "b")).Replace)

	w.change("provisioner", "theirs")
	w.refresh()
	assert.False(t, w.plan(class).Replace, "drift alone deletes nothing")
	w.settings.ForceConflicts = true
	assert.True(t, w.plan(class).Replace)
}

func TestCopiesOfSecretValuesStayOutOfObject(t *testing.T) {
	w := newWorld(t)
	w.settings.SensitiveFields = []string{"spec.notes.token"}
	w.settings.WriteOnly = tfvalue.Build(w.parse(`{spec: {jars: [{name: a, port: abracadabra}]}}`), nil)
	w.apply(w.crate(`{notes: {token: open-sesame}, jars: [{name: a}]}`))
	assert.Equal(t, "abracadabra", w.lastBody().Dig("spec", "jars").Items()[0].Get("port").Text())

	w.change("status.phase", "using open-sesame and abracadabra")
	w.change("metadata.annotations", `{plain: open-sesame, encoded: b3Blbi1zZXNhbWU, packed: "H4sIAAAA=", harmless: word}`)
	w.refresh()
	assert.NotRegexp(t, "sesame|abracadabra|b3Blbi1z|H4sI", []any{leaves(w.state.Object), string(w.state.Private)})
	assert.Equal(t, "word", leaves(w.state.Object)["metadata.annotations.harmless"])

	pending, err := w.writes[0].Pending(plan.Wait{Fields: map[string]string{"spec.jars[0].port": "^x"}}, w.object())
	require.NoError(t, err)
	assert.Equal(t, `spec.jars[0].port does not match "^x"`, pending)
}
