package chart

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/tree"
)

func packed(t testing.TB, content texts) string {
	var file bytes.Buffer
	zipped := gzip.NewWriter(&file)
	archive := tar.NewWriter(zipped)
	for name, text := range content {
		require.NoError(t, archive.WriteHeader(&tar.Header{Name: "chart/" + name, Size: int64(len(text)), Mode: 0o600}))
		_, err := archive.Write([]byte(text))
		require.NoError(t, err)
	}
	require.NoError(t, errors.Join(archive.Close(), zipped.Close()))
	return file.String()
}

// subchart is a chart of one ConfigMap that has its name.
func subchart(name string) texts {
	return texts{File: "apiVersion: v2\nversion: 1.2.0\nname: " + name, "values.yaml": "size: small",
		"templates/map.yaml": "kind: ConfigMap\nmetadata:\n  name: {{ .Chart.Name }}\ndata:\n  size: {{ required `no size` .Values.size }}\n"}
}

func (content texts) within(folder string, inner texts) texts {
	for name, text := range inner {
		content[folder+"/"+name] = text
	}
	return content
}

func TestDependenciesComeFromChartsFilesAndTheCache(t *testing.T) {
	loader := loaderOf(t, texts{
		File: shopMetadata + `dependencies:
  - {name: folder, version: 1.x, repository: "https://charts.example.com"}
  - {name: archive, version: 1.x, repository: "https://charts.example.com", alias: first}
  - {name: archive, version: 1.x, repository: "https://charts.example.com", alias: second, condition: second.enabled}
  - {name: sibling, version: 1.x, repository: "file://../sibling"}
  - {name: remote, version: ^1.0.0, repository: "oci://registry.example.com/charts"}`,
		"Chart.lock":               "dependencies: [{name: remote, version: 1.2.0}]",
		"values.yaml":              "second: {enabled: false}\nremote: {size: large}",
		"charts/archive-1.2.0.tgz": packed(t, subchart("archive")),
		"../cache/remote.tgz":      packed(t, subchart("remote")),
	}.within("charts/folder", subchart("folder")).within("../sibling", subchart("sibling")))

	lacking := loader.Load("shop")
	require.Len(t, lacking.Missing(), 1)
	missing := lacking.Missing()[0]
	assert.Equal(t, Dependency{"remote", "1.2.0", "oci://registry.example.com/charts", missing.Pos}, missing)
	assert.Equal(t, "shop/Chart.yaml:9", lineOf(missing.Pos.Position()))
	assert.Contains(t, renderChart(t, lacking, Release{}).Skipped, `"remote" is not pulled`)

	c := (&Loader{FS: loader.FS, Pulled: func(Dependency) (string, bool) { return "cache/remote.tgz", true }}).Load("shop")
	places := map[string]string{}
	for _, o := range renderChart(t, c, Release{}).Objects {
		size := o.Value.Dig("data", "size")
		places[o.Name] = size.Text() + " " + lineOf(size.Pos().Position())
	}
	assert.Equal(t, map[string]string{"folder": "small shop/charts/folder/templates/map.yaml:5", "first": "small shop/Chart.yaml:1",
		"sibling": "small sibling/templates/map.yaml:5", "remote": "large shop/Chart.yaml:9"}, places)
	assert.Subset(t, c.Read(), []string{filepath.Join("sibling", "values.yaml"), "cache/remote.tgz", "shop"})
	assert.True(t, c.Mentions("name: archive"))
	assert.False(t, c.Mentions("CustomResourceDefinition"))
}

func TestNothingStandsInAPulledChart(t *testing.T) {
	loader := loaderOf(t, subchart("shop").and("crds/a.yaml", "kind: CustomResourceDefinition").and("../broken/Chart.yaml", "name: ["))
	release := Release{IncludeCRDs: true, Fallback: startOf("release.yaml")}
	c := loader.LoadPulled("shop")
	result := renderChart(t, c, release)
	require.Len(t, result.Objects, 2)
	for _, o := range result.Objects {
		for _, part := range partsOf(o.Value) {
			assert.Equal(t, []tree.Pos{release.Fallback, release.Fallback}, []tree.Pos{part.Pos, part.Value.Pos()})
		}
	}
	assert.Contains(t, onlyError(t, renderChart(t, loader.LoadPulled("broken"), release)), "release.yaml:1: the chart cannot be loaded: Chart.yaml:1")
	release.Defaults = Merge()
	assert.Equal(t, "release.yaml:1: no size (rendering shop/templates/map.yaml:5)", onlyError(t, renderChart(t, c, release)))
}

func TestPulledChartFailsAtTheValueWithoutWhichItRenders(t *testing.T) {
	c := loaderOf(t, configMap(`name: {{ required "no name" .Values.db.name }}`, "size: {{ .Values.db.size }}",
		`{{ if .Values.db.old }}{{ fail "that is gone" }}{{ end }}`).and("values.yaml", "db: {}")).LoadPulled("shop")
	for _, mistake := range []string{"old: true", "size: 'a: b'"} {
		release := with(t, "other: 1\ndb:\n  name: a\n  "+mistake+"\nlast: 1")
		release.Fallback = startOf("release.yaml")
		assert.Contains(t, onlyError(t, renderChart(t, c, release)), "prod.yaml:4: ")
	}
}

func TestChartDescribesItself(t *testing.T) {
	loader := loaderOf(t, texts{".helmignore": "*.bak\nci/", "a.bak": "", "ci/b.yaml": "", ".git/config": "", "kept.txt": "\ufeffkept"})
	c := loader.Load("shop")
	assert.Same(t, c, loader.Load("shop/"))
	assert.Equal(t, []any{"shop", "1.0.0", false}, []any{c.Name(), c.Version(), c.IsLibrary()})
	for _, name := range []string{"a.bak", "ci/b.yaml", ".git/config"} {
		_, found := c.File(name)
		assert.False(t, found, name)
	}
	text, _ := c.File("kept.txt")
	assert.Equal(t, "kept", string(text))
	line, _ := c.Lines().Line(filepath.Join("shop", File), 2)
	assert.Equal(t, "name: shop", string(line))

	absent := loader.Load("absent")
	_, found := absent.File(File)
	assert.Equal(t, []any{"", "", false}, []any{absent.Name(), absent.Version(), found})
}

func TestChartsThatCannotBeLoaded(t *testing.T) {
	needs := func(repository string) texts {
		return texts{File: shopMetadata + "dependencies:\n- {name: other, version: 1.x, repository: '" + repository + "'}"}
	}
	for want, content := range map[string]texts{
		"shop/Chart.yaml:1: the chart cannot be loaded: validation: chart.metadata.version is required": {File: "name: shop"},
		"shop/values.yaml:2: not valid YAML":                                               {"values.yaml": "a: b\nc: d: e"},
		"shop/values.yaml:1: must be a map":                                                {"values.yaml": "- a"},
		"shop/charts/db/Chart.yaml:1: the chart cannot be loaded":                          {"charts/db/Chart.yaml": "name: db"},
		"charts/db.tgz: gzip: invalid header":                                              {"charts/db.tgz": "this is no archive"},
		".helmignore: double-star":                                                         {".helmignore": "**/a"},
		"big.txt: it is larger than Helm's limit of 5 MiB":                                 {"big.txt": strings.Repeat("a", 6<<20)},
		`shop/Chart.yaml:5: the dependency "other" cannot be loaded: it is not in charts/`: needs(""),
		`shop/Chart.yaml:5: the dependency "other" cannot be loaded: it depends on itself`: needs("file://."),
		`shop/Chart.yaml:5: the dependency "other" cannot be loaded`:                       needs("file://../absent"),
	} {
		assert.Contains(t, onlyError(t, rendered(t, content, Release{})), want)
	}
}

func TestLinksAreFollowedOnlyWhereAllowed(t *testing.T) {
	for _, row := range []struct{ link, target, want string }{
		{"motd", "../shared/motd", ""},
		{"motd", "../outside/motd", "motd: it is outside"},
		{"files", "../outside", "files: it is outside"},
		{".helmignore", "../outside/motd", ".helmignore: it is outside"},
		{"loop", ".", "loop: it is a link to a folder that holds it"},
	} {
		t.Chdir(t.TempDir())
		for name, text := range (texts{"shared/motd": "hello", "outside/motd": "hidden"}).
			within("shop", configMap(`motd: {{ .Files.Get "motd" }}`).and(File, shopMetadata)) {
			require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
			require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
		}
		if err := os.Symlink(row.target, filepath.Join("shop", row.link)); err != nil {
			t.Skip("no symbolic links here:", err)
		}
		loader := Loader{Allow: func(resolved string) error {
			if strings.Contains(resolved, "outside") {
				return errors.New("it is outside")
			}
			return nil
		}}
		if result := renderChart(t, loader.Load("shop"), Release{}); row.want == "" {
			assert.Equal(t, "hello", dataOf(t, result).Get("motd").Text())
		} else {
			assert.Contains(t, onlyError(t, result), row.want)
		}
	}
}
