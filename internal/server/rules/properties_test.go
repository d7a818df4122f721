package rules

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/kinds/builtin"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/server/features"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/openapi"
	"github.com/morphcheck/morphcheck/schema"
)

const samplesFolder = "../../testkit/differential/testdata"

var registries sync.Map

func kindOf(t testing.TB, release, apiVersion, kind string) *kinds.Kind {
	t.Helper()
	registry, found := registries.Load(release)
	if !found {
		loaded, err := openapi.Load(openapi.Kubernetes(release), openapi.Path(samplesFolder+"/crds"))
		require.NoError(t, err)
		registry, _ = registries.LoadOrStore(release, loaded)
	}
	s, err := registry.(*schema.Registry).Lookup(apiVersion, kind)
	require.NoError(t, err)
	return (*kinds.Handle)(s).Kind()
}

func parse(t testing.TB, text string) []*tree.Value {
	t.Helper()
	resources, problems := manifest.Parse("test.yaml", []byte(text))
	require.Empty(t, problems)
	values := make([]*tree.Value, len(resources))
	for i, resource := range resources {
		values[i] = (*tree.Value)(resource)
	}
	return values
}

func judge(t testing.TB, release string, resource *tree.Value) diag.List {
	t.Helper()
	kind := kindOf(t, release, resource.Get("apiVersion").Text(), resource.Get("kind").Text())
	c := findings.New(resource)
	CheckCreate(c, conform.Resource(c, resource, kind, conform.Options{}), kind, features.Gates{})
	return c.Diagnostics()
}

// samples are the differential test's manifests, which a real server accepts.
func samples(t testing.TB) []*tree.Value {
	files, err := filepath.Glob(samplesFolder + "/*.yaml")
	require.NoError(t, err)
	var all []*tree.Value
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		all = append(all, parse(t, string(text))...)
	}
	require.NotEmpty(t, all)
	return all
}

func TestSamplesAreValid(t *testing.T) {
	for _, resource := range samples(t) {
		assert.NoError(t, judge(t, newest(), resource).Err())
	}
}

// variants returns the value with each part in turn passed through change.
func variants(v *tree.Value, change func(*tree.Value) []*tree.Value) []*tree.Value {
	var all []*tree.Value
	both := func(part *tree.Value) []*tree.Value { return append(change(part), variants(part, change)...) }
	for i, item := range v.Items() {
		for _, changed := range both(item) {
			items := slices.Clone(v.Items())
			items[i] = changed
			all = append(all, tree.NewList(items, v.Pos()))
		}
	}
	for _, field := range v.Fields() {
		for _, changed := range both(field.Value) {
			all = append(all, v.With(field.Key, changed))
		}
	}
	return all
}

// eachVariant passes on what a variant gets beyond the warnings of its sample.
func eachVariant(t *testing.T, change func(*tree.Value) []*tree.Value, expect func(diag.List)) {
	for _, resource := range samples(t) {
		warnings := judge(t, newest(), resource)
		for _, variant := range variants(resource.Without("apiVersion", "kind"), change) {
			variant = variant.With("apiVersion", resource.Get("apiVersion")).With("kind", resource.Get("kind"))
			expect(slices.DeleteFunc(judge(t, newest(), variant), func(d diag.Diagnostic) bool {
				return d.Code == diag.CodeServerWarning && slices.ContainsFunc(warnings, func(w diag.Diagnostic) bool { return w.Message == d.Message })
			}))
		}
	}
}

func TestWhatIsNotKnownIsNoMistake(t *testing.T) {
	eachVariant(t, func(part *tree.Value) []*tree.Value {
		hidden := []*tree.Value{tree.NewUnknown(part.Pos())}
		for _, field := range part.Fields() {
			hidden = append(hidden, part.Without(field.Key).AsOpen())
		}
		return hidden
	}, func(found diag.List) { assert.Empty(t, found) })
}

func TestAWrongTypeIsOneMistake(t *testing.T) {
	eachVariant(t, func(part *tree.Value) []*tree.Value {
		return []*tree.Value{tree.NewList([]*tree.Value{tree.NewList(nil, part.Pos())}, part.Pos())}
	}, func(found diag.List) { assert.LessOrEqual(t, len(found), 1, "%v", found) })
}

func TestSensitiveValuesAreNeverShown(t *testing.T) {
	shown := 0
	eachVariant(t, func(part *tree.Value) []*tree.Value {
		return []*tree.Value{tree.NewString("Hush_Hush", part.Pos()).AsSensitive(), tree.NewInt(-987654, part.Pos()).AsSensitive()}
	}, func(found diag.List) {
		for _, d := range found {
			shown++
			assert.NotContains(t, strings.ToLower(d.Error()+d.Help), "hush")
			assert.NotContains(t, d.Error(), "987654")
		}
	})
	assert.Positive(t, shown)
}

func TestAnUnknownHidesNoNeighbour(t *testing.T) {
	resource := parse(t, pod(`containers: [{name: a, image: "?", ports: [{containerPort: "?"}, {containerPort: 70000}]}]`))[0]
	found := judge(t, "", resource.Rewrite(func(part *tree.Value) *tree.Value {
		if part.Text() == "?" {
			return tree.NewUnknown(part.Pos())
		}
		return part
	}))
	require.Len(t, found, 1)
	assert.Equal(t, "spec.containers[0].ports[1].containerPort", found[0].Path.String())
}

func TestEmbeddedMetadata(t *testing.T) {
	for text, want := range map[string]string{
		`{apiVersion: v1, kind: Pod}`:                               "",
		`{apiVersion: v1, kind: Pod, metadata: {name: "Any:Name"}}`: "",
		`{kind: Pod}`:                                                 "spec.apiVersion",
		`{apiVersion: a/b/c, kind: Pod}`:                              "spec.apiVersion",
		`{apiVersion: v1, kind: My Pod}`:                              "spec.kind",
		`{apiVersion: v1, kind: Pod, metadata: {name: a/b}}`:          "spec.metadata.name",
		`{apiVersion: v1, kind: Pod, metadata: {labels: {a: "b c"}}}`: "spec.metadata.labels.a",
	} {
		resource := parse(t, object("v1 Holder", "spec: "+text))[0]
		c := findings.New(resource)
		c.Push(diag.Key("spec"))
		EmbeddedMetadata(c, resource.Get("spec"))
		var paths []string
		for _, d := range c.Diagnostics() {
			paths = append(paths, d.Path.String())
		}
		assert.Equal(t, want, strings.Join(paths, " "), text)
	}
}

// definitions gathers the definitions that a node reaches.
func definitions(node *kinds.Node, into map[string]*kinds.Node) {
	if node == nil || into[node.Definition] != nil {
		return
	}
	if node.Definition != "" {
		into[node.Definition] = node
	}
	definitions(node.Element(), into)
	for _, property := range node.Properties {
		definitions(property.Node, into)
	}
}

func newest() string { return builtin.Releases()[len(builtin.Releases())-1] }

func newestKinds(t *testing.T) []*kinds.Kind {
	release, err := builtin.Open(newest())
	require.NoError(t, err)
	var kinds []*kinds.Kind
	for _, resource := range release.Resources() {
		kinds = append(kinds, kindOf(t, newest(), resource.APIVersion, resource.Kind))
	}
	return kinds
}

func TestTheTableNamesRealFields(t *testing.T) {
	known := map[string]*kinds.Node{}
	for _, kind := range newestKinds(t) {
		definitions(kind.Root, known)
	}
	for name, rules := range allTables().rules {
		require.Contains(t, known, name)
		for _, r := range rules {
			assert.True(t, r.field == "" || known[name].Property(r.field) != nil, "%s has no %s", name, r.field)
		}
	}
}

func TestTheDocsListEachKindOnTheRightSide(t *testing.T) {
	page, err := os.ReadFile("../../../docs/built-in-rules.md")
	require.NoError(t, err)
	_, section, found := strings.Cut(string(page), "Every kind that the server stores has its rules.")
	require.True(t, found)
	section, _, _ = strings.Cut(section, "\n\n")
	without := strings.FieldsFunc(section, func(r rune) bool { return r > 'z' || !isAlphanumeric(byte(r)) })
	for _, kind := range newestKinds(t) {
		reached := map[string]*kinds.Node{}
		definitions(kind.Root, reached)
		ruled := kind.Kind == "CustomResourceDefinition"
		for name := range reached {
			_, hasRows := allTables().rules[name]
			ruled = ruled || hasRows && !strings.Contains(name, "apimachinery")
		}
		assert.Equal(t, !ruled, slices.Contains(without, kind.Kind), kind.Kind)
	}
}

func BenchmarkDeployment(b *testing.B) {
	all := samples(b)
	resource := all[slices.IndexFunc(all, func(v *tree.Value) bool { return v.Get("kind").Text() == "Deployment" })]
	kind := kindOf(b, "", "apps/v1", "Deployment")
	c := findings.New(resource)
	b.ReportAllocs()
	for b.Loop() {
		CheckCreate(c, resource, kind, features.Gates{})
	}
	require.Zero(b, c.Len())
}

func TestValidInputAllocatesNothing(t *testing.T) {
	resource := parse(t, strings.Replace(workload("Deployment", ""), "image: a", `image: a, ports: [{name: web, containerPort: 80}],
		env: [{name: A, value: b}, {name: C, valueFrom: {secretKeyRef: {name: a, key: b}}}], volumeMounts: [{name: a, mountPath: /a}],
		resources: {limits: {memory: 1Gi}, requests: {cpu: 100m}}}], volumes: [{name: a, configMap: {name: a, items: [{key: a, path: a}]}`, 1))[0]
	kind, c := kindOf(t, "", "apps/v1", "Deployment"), findings.New(resource)
	// The average is rounded down, which leaves out a pool that the collector has emptied.
	assert.Zero(t, testing.AllocsPerRun(100, func() { CheckCreate(c, resource, kind, features.Gates{}) }))
	assert.Zero(t, c.Len())
}
