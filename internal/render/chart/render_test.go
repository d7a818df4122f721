package chart

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
)

const shopMetadata = "apiVersion: v2\nname: shop\nversion: 1.0.0\n"

// texts are files by their paths from the chart's folder.
type texts map[string]string

// loaderOf mounts files in the folder "shop", with a Chart.yaml unless they have one.
func loaderOf(t testing.TB, content texts) *Loader {
	mounted := fstest.MapFS{"shop/" + File: {Data: []byte(shopMetadata)}}
	for name, text := range content {
		mounted[filepath.ToSlash(filepath.Join("shop", name))] = &fstest.MapFile{Data: []byte(text)}
	}
	files, err := source.Mount(mounted, ".")
	require.NoError(t, err)
	return &Loader{FS: files}
}

func parsed(t testing.TB, text string) *tree.Value {
	value, found := ParseValues("prod.yaml", []byte(text))
	require.NoError(t, found.Err())
	return value
}

// with returns a release whose values are in prod.yaml.
func with(t testing.TB, values string) Release {
	return Release{Values: []Layer{{Value: parsed(t, values)}}}
}

func renderChart(t testing.TB, c *Chart, release Release) *Result {
	if release.KubernetesVersion == "" {
		release.KubernetesVersion = "1.34"
	}
	result, err := c.Render(t.Context(), release)
	require.NoError(t, err)
	return result
}

func rendered(t testing.TB, content texts, release Release) *Result {
	return renderChart(t, loaderOf(t, content).Load("shop"), release)
}

// configMap is a chart of one ConfigMap, whose data starts on line 5.
func configMap(data ...string) texts {
	return texts{"templates/map.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: shop}\ndata:\n  " + strings.Join(data, "\n  ") + "\n"}
}

func (content texts) and(name, text string) texts {
	content[name] = text
	return content
}

// dataOf returns the data of a result's only object.
func dataOf(t testing.TB, result *Result) *tree.Value {
	require.Empty(t, result.Found)
	require.Len(t, result.Objects, 1, result.Skipped)
	return result.Objects[0].Value.Get("data")
}

func lineOf(position diag.Position) string {
	return fmt.Sprintf("%s:%d", filepath.ToSlash(position.File), position.Line)
}

// onlyError returns a result's one finding as "file:line: message".
func onlyError(t testing.TB, result *Result) string {
	require.Len(t, result.Found, 1, result.Skipped)
	assert.Equal(t, diag.Error, result.Found[0].Severity)
	return lineOf(result.Found[0].Position) + ": " + result.Found[0].Detail()
}

func TestTemplatesSeeTheRelease(t *testing.T) {
	release := with(t, "size: large")
	release.Name, release.Namespace = tree.NewString("north", tree.Pos{}), tree.NewString("shops", tree.Pos{})
	release.IsUpgrade, release.APIVersions = true, []string{"policy/v1"}
	data := dataOf(t, rendered(t, configMap(
		"release: {{ .Release.Name }}/{{ .Release.Namespace }}/{{ .Release.IsUpgrade }}/{{ .Release.IsInstall }}",
		"values: {{ .Values.size }}/{{ .Values.tier }}/{{ .Values.absent }}",
		`cluster: {{ .Capabilities.KubeVersion }}/{{ .Capabilities.APIVersions.Has "policy/v1" }}/{{ .Capabilities.APIVersions.Has "apps/v1" }}`,
		`chart: {{ .Chart.Name }}/{{ .Files.Get "motd" }}/{{ .Template.Name }}/{{ .Capabilities.HelmVersion.Version }}`,
		`offline: {{ lookup "v1" "Secret" "a" "b" | len }}/{{ getHostByName "localhost" }}`,
	).and("values.yaml", "size: small\ntier: gold").and("motd", "hello"), release))
	assert.Equal(t, map[string]any{"release": "north/shops/true/false", "values": "large/gold/", "cluster": "v1.34.0/true/false",
		"chart": "shop/hello/shop/templates/map.yaml/v4.2.0", "offline": "0/"}, data.ToGo())
}

func TestFieldsStandAtTheLinesThatPrintThem(t *testing.T) {
	result := rendered(t, texts{
		"values.yaml": "limits: {cpu: 1}",
		"templates/_helpers.tpl": `{{- define "labels" -}}
app: shop
tier: {{ "back" }}
{{- end }}`,
		"templates/pods.yaml": `{{- range until 2 }}
---
{{- /* Helm splits after the dashes, though a key follows. */ -}}
kind: Pod
metadata:
  name: pod-{{ . }}
  labels:
    {{- include "labels" $ | nindent 4 }}
  annotations: {
    {{- if eq . 1 }} late: "yes" {{ end -}} }
spec:
  {{- if eq . 0 }}
  priority: 1
  {{- else }}
  priority: {{ . }}
  {{- end }}
  overhead:
    {{- toYaml $.Values.limits | nindent 4 }}
{{- end }}`}, Release{})
	require.Len(t, result.Objects, 2, result.Found)
	for path, want := range map[string]string{
		"kind": "pods.yaml:4:7", "metadata.name": "pods.yaml:6:9", "metadata.labels.app": "_helpers.tpl:2:6",
		"metadata.labels.tier": "_helpers.tpl:3:7", "spec.priority": "pods.yaml:15:13", "spec.overhead.cpu": "pods.yaml:18:9",
	} {
		position := result.Objects[1].Value.Dig(strings.Split(path, ".")...).Pos().Position()
		assert.Equal(t, "shop/templates/"+want, filepath.ToSlash(position.String()), path)
	}
	assert.EqualValues(t, 13, result.Objects[0].Value.Dig("spec", "priority").Pos().Line)
}

func TestRepeatedKeyNamesTheTemplatesLine(t *testing.T) {
	content := configMap("{{- /* nothing */}}", "mode: fast", "mode: slow")
	found := rendered(t, content, Release{}).Objects[0].Found
	require.Len(t, found, 1)
	assert.Equal(t, "shop/templates/map.yaml:7", lineOf(found[0].Position))
	assert.Contains(t, found[0].Message, "on line 6 ")
}

func TestObjectsAreMarked(t *testing.T) {
	hook := func(name, events string) string {
		return fmt.Sprintf("---\nkind: Job\nmetadata: {name: %s, annotations: {helm.sh/hook: %q}}\n", name, events)
	}
	content := texts{
		"crds/carts.yaml":     "kind: CustomResourceDefinition\nmetadata: {name: '{{ as is }}'}",
		"templates/NOTES.txt": "Thanks: [",
		"templates/jobs.yaml": hook("migrate", "pre-install, Pre-Upgrade") + hook("probe", "test") + hook("dropped", "crd-install"),
		"templates/list.yaml": "# only a comment\n---\napiVersion: v1\nkind: List\nitems:\n- {kind: Pod, metadata: {name: listed}}",
	}
	var marks []string
	for _, o := range rendered(t, content, Release{IncludeCRDs: true}).Objects {
		marks = append(marks, fmt.Sprint(o.Template, " ", o.Name, " ", o.IsCRD, o.IsHook, o.IsTest))
	}
	assert.Equal(t, []string{"shop/crds/carts.yaml {{ as is }} true false false", "shop/templates/jobs.yaml migrate false true false",
		"shop/templates/jobs.yaml probe false true true", "shop/templates/list.yaml listed false false false"}, marks)
	assert.Len(t, rendered(t, content, Release{}).Objects, 3)
}

func TestWhatHelmRefuses(t *testing.T) {
	for name, row := range map[string]struct {
		content texts
		release Release
		want    string
	}{
		"required": {content: configMap("a: b", `site: {{ required "set a site" .Values.site }}`), want: "shop/templates/map.yaml:6: set a site"},
		"in a helper": {content: configMap(`a: {{ include "x" . }}`).and("templates/_x.tpl", "{{ define \"x\" }}\n{{ .Values.a.b }}{{ end }}"),
			want: "shop/templates/_x.tpl:2: at <.Values.a.b>: nil pointer evaluating interface {}.b (rendering shop/templates/map.yaml:5)"},
		"no such function": {content: configMap("a: {{ env `HOME` }}"), want: `shop/templates/map.yaml:5: function "env" not defined`},
		"no such template": {content: configMap(`a: {{ include "x" . }}`), want: `map.yaml:5: at <include "x" .>: no template is named "x"`},
		"in the notes":     {content: texts{"templates/NOTES.txt": `{{ fail "no" }}`}, want: "shop/templates/NOTES.txt:1: no"},
		"no YAML":          {content: configMap("a: b", "c: d: e"), want: "shop/templates/map.yaml:6: the output of shop/templates/map.yaml cannot be read"},
		"no map":           {content: texts{"templates/a.yaml": "words"}, want: "shop/templates/a.yaml:1: the output of shop/templates/a.yaml cannot be read: it is no map"},
		"broken CRD":       {content: texts{"crds/a.yaml": "a: b\nc: d: e"}, release: Release{IncludeCRDs: true}, want: "shop/crds/a.yaml:2: "},
		"library":          {content: texts{File: shopMetadata + "type: library"}, want: `shop/Chart.yaml:4: the chart "shop" is a library`},
		"kubeVersion":      {content: texts{File: shopMetadata + "kubeVersion: <1.30.0-0"}, want: `shop/Chart.yaml:4: the chart "shop" needs Kubernetes "<1.30.0-0"`},
		"release's name":   {release: Release{Name: parsed(t, "\nname: North_1").Get("name")}, want: "prod.yaml:2: the name of a release must"},
		"values no map":    {release: Release{Values: []Layer{{Value: parsed(t, "a: [1]").Get("a")}}}, want: "prod.yaml:1: the values must be a map"},
		"subchart's values": {content: texts{"charts/db/Chart.yaml": "name: db\nversion: 1.0.0"}, release: with(t, "db: 1"),
			want: "shop/Chart.yaml:1: the values of the subchart db must be a map"},
	} {
		t.Run(name, func(t *testing.T) {
			result := rendered(t, row.content, row.release)
			assert.Contains(t, onlyError(t, result), row.want)
			assert.Empty(t, result.Objects)
		})
	}
}

func TestKubeVersionMayAskForALatePatch(t *testing.T) {
	content := configMap("a: b").and(File, shopMetadata+"kubeVersion: '>=1.34.2'")
	assert.Empty(t, rendered(t, content, Release{KubernetesVersion: "1.34"}).Found)
	assert.Len(t, rendered(t, content, Release{KubernetesVersion: "1.34.1"}).Found, 1)
}

func TestWhatOnlyAnInstallRefuses(t *testing.T) {
	const pod = "---\napiVersion: v1\nkind: Pod\nmetadata: "
	content := texts{"templates/pods.yaml": pod + "{generateName: a-}\n" + pod + "{generateName: b-, annotations: {helm.sh/hook: post-install}}\n" +
		pod + "{name: twice}\n" + pod + "{name: twice, namespace: default}\n" + pod + "{name: twice, namespace: other}\n"}
	for action, want := range map[Action][]int{Template: nil, Install: {4}, InstallClientSide: {4, 16}} {
		var lines []int
		for _, o := range rendered(t, content, Release{Action: action}).Objects {
			for _, found := range o.Found {
				lines = append(lines, found.Position.Line)
			}
		}
		assert.Equal(t, want, lines, action)
	}
}

func TestReleaseMustFitInASecret(t *testing.T) {
	noise := make([]byte, 800_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	assert.Contains(t, onlyError(t, rendered(t, texts{"picture.png": string(noise)}, Release{})), "in a Secret of at most 1024 KiB")
	assert.Empty(t, rendered(t, texts{"picture.png": string(noise)}, Release{Action: Template}).Found)
	assert.Empty(t, rendered(t, texts{"picture.png": string(noise[:700_000])}, Release{}).Found)
	assert.Empty(t, rendered(t, texts{"rows.txt": strings.Repeat("row", 1<<20)}, Release{}).Found)
}

func TestCustomAPIIsAssumedOnlyIfTheChartFailsWithoutIt(t *testing.T) {
	demand := func(api string) string {
		return `{{ if not (.Capabilities.APIVersions.Has "` + api + `") }}{{ fail "install it" }}{{ end }}`
	}
	release := Release{APIVersions: []string{"v1"}}
	data := dataOf(t, rendered(t, configMap(`a: {{ .Capabilities.APIVersions.Has "routes.example.com/v1" }}`,
		demand("metrics.example.com/v1"), demand("certs.example.com/v1/Issuer")), release))
	assert.Equal(t, map[string]any{"a": false}, data.ToGo())
	assert.Contains(t, onlyError(t, rendered(t, configMap(demand("networking.k8s.io/v1beta1")), release)), "install it")
}

func TestFailureAfterALookupIsSkipped(t *testing.T) {
	content := configMap(`a: {{ required "no such Secret" (lookup "v1" "Secret" "a" "b").data }}`)
	result := rendered(t, content, Release{})
	assert.Empty(t, result.Found)
	assert.Contains(t, result.Skipped, "looks up in the cluster: no such Secret")
	assert.Contains(t, onlyError(t, rendered(t, content, Release{Action: Template})), "no such Secret")
}

func TestUpgradeThatNeedsWhatItsInstallStoredIsRenderedAsThatInstall(t *testing.T) {
	content := configMap(`{{ if and .Release.IsUpgrade (not (lookup "v1" "Secret" "a" "b")) }}{{ fail "give the old password" }}{{ end }}a: b`)
	assert.Equal(t, "b", dataOf(t, rendered(t, content, Release{IsUpgrade: true})).Get("a").Text())
}

func TestRendersShareAChartAndNotTheirValues(t *testing.T) {
	c := loaderOf(t, configMap(`{{- $_ := set .Values.seen .Values.id "yes" }}`, "seen: {{ keys .Values.seen | join `,` }}").
		and("values.yaml", "seen: {}")).Load("shop")
	var renders sync.WaitGroup
	for _, id := range []string{"a", "b", "c", "d"} {
		release := with(t, "id: "+id)
		renders.Go(func() { assert.Equal(t, id, dataOf(t, renderChart(t, c, release)).Get("seen").Text()) })
	}
	renders.Wait()
}

func TestRenderEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := loaderOf(t, configMap("a: b")).Load("shop").Render(ctx, Release{KubernetesVersion: "1.34"})
	assert.ErrorIs(t, err, context.Canceled)
}
