package chart

import (
	"fmt"
	"path/filepath"
	"strings"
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
