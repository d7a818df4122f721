package typed

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// parse reads YAML in which "?" is an unknown.
func parse(t testing.TB, text string) *tree.Value {
	t.Helper()
	for document := range yamljson.Split("main.tf", []byte(text)) {
		value, found := document.Parse()
		require.NoError(t, found.Err())
		return value.Rewrite(func(v *tree.Value) *tree.Value {
			if v.Text() == "?" {
				return tree.NewUnknown(v.Pos())
			}
			return v
		})
	}
	return nil
}

func typeOf(t testing.TB, name string) Type {
	t.Helper()
	typ, found := Lookup(Prefix + name)
	require.True(t, found, name)
	return typ
}

func TestLookup(t *testing.T) {
	for name, want := range map[string]Type{
		"deployment":                        {APIVersion: "apps/v1", Kind: "Deployment"},
		"cron_job":                          {APIVersion: "batch/v1beta1", Kind: "CronJob", Successor: "kubernetes_cron_job_v1"},
		"horizontal_pod_autoscaler_v2beta2": {APIVersion: "autoscaling/v2beta2", Kind: "HorizontalPodAutoscaler", Successor: "kubernetes_horizontal_pod_autoscaler_v2"},
		"default_service_account":           {APIVersion: "v1", Kind: "ServiceAccount", Edits: true},
		"labels":                            {Edits: true},
	} {
		want.Name = Prefix + name
		assert.Equal(t, want, typeOf(t, name))
	}
	for _, name := range []string{"kubernetes_manifest", "deployment", "kubernetes_", ""} {
		_, found := Lookup(name)
		assert.False(t, found, name)
	}
	for name := range apis {
		assert.NotNil(t, typeOf(t, name).Schema().node, name)
	}
}

func TestConvert(t *testing.T) {
	for name, test := range map[string]struct{ typ, attributes, at, want string }{
		"names":            {"pod", `{spec: [{host_ipc: true, toleration: [{key: a}]}]}`, "spec.tolerations", `[{key: a, operator: Equal}]`},
		"namespace":        {"config_map", `{id: x, metadata: [{name: a, uid: b, labels: {a: 1, gone: null}}]}`, "metadata", `{name: a, labels: {a: "1"}, namespace: default}`},
		"empty values":     {"service", `{spec: [{cluster_ip: "", health_check_node_port: null, selector: {}, port: [], publish_not_ready_addresses: false}]}`, "spec", `{}`},
		"digits":           {"service", `{spec: [{port: [{port: "80", target_port: "81"}, {port: 1, target_port: web}]}]}`, "spec.ports", `[{port: 80, targetPort: 81}, {port: 1, targetPort: web}]`},
		"held back":        {"service", `{spec: [{type: NodePort, allocate_load_balancer_node_ports: true}]}`, "spec", `{type: NodePort}`},
		"maybe held back":  {"service", `{spec: [{type: "?", load_balancer_class: a}]}`, "spec.loadBalancerClass", `"?"`},
		"zero":             {"deployment", `{spec: [{replicas: "0"}]}`, "spec", `{replicas: 0}`},
		"zero is unset":    {"cron_job_v1", `{spec: [{starting_deadline_seconds: 0}]}`, "spec", `{}`},
		"empty block":      {"pod", `{spec: [{security_context: [null]}]}`, "spec.securityContext", `{}`},
		"zero default":     {"pod", `{spec: [{security_context: [{run_as_user: "1"}]}]}`, "spec.securityContext", `{runAsUser: 1, runAsNonRoot: false}`},
		"default in a job": {"job", `{spec: [{template: [{spec: [{}]}]}]}`, "spec.template.spec.restartPolicy", `Never`},
		"unknown block":    {"pod", `{spec: [{affinity: ["?"]}]}`, "spec.affinity", `"?"`},
		"mode":             {"pod", `{spec: [{volume: [{secret: [{default_mode: "0640"}]}]}]}`, "spec.volumes[0].secret.defaultMode", `416`},
		"projection": {"pod", `{spec: [{volume: [{projected: [{sources: [{config_map: [{name: a}], secret: [{name: b}, {name: c}]}]}]}]}]}`, "spec.volumes[0].projected.sources",
			`[{secret: {name: b, optional: false}}, {secret: {name: c, optional: false}}, {configMap: {name: a, optional: false}}]`},
		"extra level":    {"persistent_volume", `{spec: [{persistent_volume_source: [{nfs: [{path: /}]}]}]}`, "spec", `{nfs: {path: /}}`},
		"set":            {"role", `{rule: [{api_groups: [null], verbs: [get, list, watch, get]}]}`, "rules", `[{apiGroups: [""], verbs: [list, watch, get]}]`},
		"bytes":          {"api_service", `{spec: [{ca_bundle: text}]}`, "spec.caBundle", `dGV4dA==`},
		"secret":         {"secret", `{data: {a: b}, data_wo: {c: d}}`, "stringData", `{a: b}`},
		"write-only":     {"secret", `{data: {a: b}, data_wo: null, data_wo_revision: 1}`, "stringData", `"?"`},
		"removed":        {"horizontal_pod_autoscaler", `{spec: [{metric: [{type: Pods}]}]}`, "apiVersion", `autoscaling/v2beta2`},
		"edits a label":  {"labels", `{api_version: v1, kind: Node, metadata: [{name: a}], labels: {a: 1}}`, "metadata", `{name: a, labels: {a: "1"}}`},
		"edits env":      {"env", `{kind: Pod, container: a, env: [{name: A}]}`, "spec.containers[0].env", `[{name: A}]`},
		"edits a Secret": {"secret_v1_data", `{data: {a: b}}`, "stringData", `{a: b}`},
	} {
		t.Run(name, func(t *testing.T) {
			converted := typeOf(t, test.typ).Convert(parse(t, test.attributes))
			assert.Empty(t, converted.Refused)
			assert.Empty(t, converted.Unread)
			found := fieldpath.MustParse(test.at)[0].Find(converted.Object)
			require.Len(t, found, 1)
			assert.Equal(t, parse(t, test.want).ToGo(), found[0].ToGo())
		})
	}
}

func TestConvertSaysWhatItCannotTake(t *testing.T) {
	converted := typeOf(t, "pod").Convert(parse(t, `{spec: [{hostnme: a, warp: {factor: 9}, later: [], active_deadline_seconds: 0, volume: [{secret: [{default_mode: 644}]}]}]}`))
	var paths []string
	for _, found := range converted.Refused {
		paths = append(paths, found.Path.String()+" "+found.Suggestion)
	}
	assert.Equal(t, []string{"spec.hostnme hostname", "spec.activeDeadlineSeconds ", "spec.volumes[0].secret.defaultMode "}, paths)
	assert.Equal(t, []string{"spec[0].warp"}, converted.Unread)
	assert.True(t, converted.Object.Get("spec").IsOpen())
}

func TestSpeller(t *testing.T) {
	spell := typeOf(t, "pod").Speller(parse(t, `{spec: [{container: [{}, {liveness_probe: [{}], resources: [{limits: {myKey: 1}}]}],
 volume: [{projected: [{sources: [{secret: [{}], config_map: [{name: a}]}]}]}]}]}`))
	for path, want := range map[string]string{
		"spec.containers[1].livenessProbe.successThreshold":    "spec[0].container[1].liveness_probe[0].success_threshold",
		"spec.containers[1].resources.limits.myKey":            "spec[0].container[1].resources[0].limits.myKey",
		"spec.volumes[0].projected.sources[1].configMap.items": "spec[0].volume[0].projected[0].sources[0].config_map[0].items",
		"spec.initContainers":                                  "spec[0].init_container",
		"spec.hostPID":                                         "spec[0].host_pid",
	} {
		var found diag.Diagnostic
		require.NoError(t, found.Path.UnmarshalText([]byte(path)))
		assert.Equal(t, want, spell(found).Path.String())
	}
	found := spell(diag.Diagnostic{Path: diag.Path{diag.Key("spec"), diag.Key("enableServiceLinks")}, Message: `is "hostPID", but needs one of "hostIPC" when hostNetwork is myValue`})
	assert.Equal(t, `is "hostPID", but needs one of "hostIPC" when host_network is myValue`, found.Message)
	assert.Contains(t, found.Help, "the provider sends its own default")

	removed := typeOf(t, "cron_job").Speller(parse(t, `{}`))(diag.Diagnostic{Code: diag.CodeRemovedAPI})
	assert.Equal(t, "use the type kubernetes_cron_job_v1", removed.Help)
}

func FuzzConvert(f *testing.F) {
	f.Add("pod", `{"metadata": "a", "spec": [{"container": {"port": [1]}, "volume": [{"projected": [{"sources": [{"secret": 1}, []]}]}]}]}`)
	f.Add("env", `{"metadata": [], "container": {}, "env": "a", "kind": 1}`)
	f.Add("secret", `[]`)
	f.Add("ingress", `null`)
	f.Fuzz(func(t *testing.T, name, text string) {
		typ, isType := Lookup(Prefix + name)
		if !isType || !json.Valid([]byte(text)) {
			return
		}
		if attributes, found := yamljson.ParseJSON("plan.json", []byte(text)); len(found) == 0 {
			converted := typ.Convert(attributes)
			require.NotNil(t, converted.Object.Get("kind"))
			for _, found := range converted.Refused {
				assert.Equal(t, found.Code, typ.Speller(attributes)(found).Code)
			}
		}
	})
}
