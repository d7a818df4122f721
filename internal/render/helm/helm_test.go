package helm_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/testkit/testfiles"
)

const (
	chart = "apiVersion: v2\nversion: 1.0.0\nname: "
	pod   = `{{- if true }}
apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}
  labels:
    {{- toYaml .Values.labels | nindent 4 }}
spec:
  containers:
    {{- range .Values.containers }}
    - name: {{ .name }}
      image: a
      ports:
        - containerPort: {{ .port }}
    {{- end }}
  restartPolicy: {{ .Values.restart }}
{{- end }}
`
	values = "labels: {a: b, c: d, e: f}\nrestart: Never\ncontainers: [{name: a, port: 1}, {name: b, port: 2}]\n"
)

func findings(t *testing.T, options check.Options, paths ...string) (found []string, summary check.Summary) {
	t.Helper()
	run, err := check.Prepare(t.Context(), paths, options)
	require.NoError(t, err)
	summary, err = run.Report(nil, func(result check.Result) {
		for _, d := range result.Diagnostics {
			found = append(found, filepath.ToSlash(fmt.Sprintf("%s %s:%d", d.Code, d.Position.File, d.Position.Line)))
		}
	})
	require.NoError(t, err)
	return found, summary
}

func TestFindingsStandAtTheValues(t *testing.T) {
	testfiles.InRepository(t, map[string]string{"shop/Chart.yaml": chart + "shop", "shop/values.yaml": values, "shop/templates/pod.yaml": pod,
		"shop/charts/db/Chart.yaml": chart + "db", "shop/charts/db/templates/map.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {a: {{ .Values.a | default \"x\" }} }\n",
		"bad.yaml": "labels: {e: 'f g'}\nrestart: never\ncontainers: [{name: a, port: 1}, {name: b, port: 0}]\ndb: {a: 1}\n"})
	found, summary := findings(t, check.Options{}, ".")
	assert.Empty(t, found)
	assert.Zero(t, summary.Total(), "nothing is rendered unless asked for")

	found, summary = findings(t, check.Options{Helm: true}, ".")
	assert.Empty(t, found)
	assert.Equal(t, 2, summary.Valid)

	mounted, err := source.Mount(os.DirFS("."), ".")
	require.NoError(t, err)
	for _, files := range []source.FS{{}, mounted} {
		found, _ = findings(t, check.Options{Helm: true, Values: []string{"bad.yaml"}, FS: files}, "shop/templates/pod.yaml")
		assert.Equal(t, []string{"type bad.yaml:4", "value bad.yaml:1", "required bad.yaml:3", "value bad.yaml:2"}, found)
	}
}

func TestAChartThatDoesNotRender(t *testing.T) {
	testfiles.InRepository(t, map[string]string{
		"broken/Chart.yaml": chart + "other", "broken/templates/a.yaml": "a: 1\nb: {{ .Values.x.y }}\n",
		"library/Chart.yaml": chart + "library\ntype: library",
		"needy/Chart.yaml":   chart + "needy\ndependencies: [{name: db, version: 1.0.0, repository: 'https://charts.example.com'}]",
	})
	found, summary := findings(t, check.Options{Helm: true}, ".")
	assert.Equal(t, []string{"helm broken/templates/a.yaml:2"}, found)
	assert.Equal(t, []int{0, 1, 1}, []int{summary.Valid, summary.Invalid, summary.Skipped})
}
