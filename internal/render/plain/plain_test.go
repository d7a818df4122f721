package plain_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/testkit/testfiles"
)

const manifest = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"

func resultsOf(t *testing.T, text string) (results []check.Result) {
	testfiles.InRepository(t, map[string]string{"a.yaml": text})
	run, err := check.Prepare([]string{"."}, check.Options{})
	require.NoError(t, err)
	_, err = run.Each(func(result check.Result) { results = append(results, result) })
	require.NoError(t, err)
	return results
}

func TestWhichDocumentsCount(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\n---\nb: 2\n":                                            "ignored",
		manifest + "---\ndata: {a: b}\n":                               "valid invalid",
		"text\n---\n" + manifest:                                       "invalid valid",
		manifest + "---\n# note\n---\nnull\n":                          "valid",
		manifest + "---\napiVersion: v1\nkind: Config\nclusters: []\n": "valid ignored",
		"version: v1alpha1\nmachine: {}\n---\napiVersion: v1alpha1\nkind: HostnameConfig\n":                    "ignored",
		"apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\n":                                                  "ignored",
		"apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n":                              "ignored",
		"apiVersion: a.io/v1\nkind: A\nmetadata: {annotations: {config.kubernetes.io/local-config: 'true'}}\n": "ignored",
		"apiVersion: v1\nkind: Config\nmetadata: {name: a}\n":                                                  "invalid",
		manifest + "data:\n  {% for a in b %}\n":                                                               "ignored",
		manifest + "data: [\n":                                                                                 "invalid",
	} {
		var statuses []string
		for _, result := range resultsOf(t, text) {
			statuses = append(statuses, string(result.Status))
		}
		assert.Equal(t, want, strings.Join(statuses, " "), text)
	}
}

func TestWhatEachFindingRepeatsIsShort(t *testing.T) {
	long := strings.Repeat("x", 100_000)
	result := resultsOf(t, "# Source: "+long+"\n"+strings.Replace(manifest, "a}", long+"}", 1)+"data:\n  ? "+long+"\n  : 1\n")[0]
	assert.Less(t, len(result.Source), 400)
	assert.Less(t, len(result.Name), 2000)
	require.NotEmpty(t, result.Diagnostics)
	assert.Less(t, len(result.Diagnostics[len(result.Diagnostics)-1].Path.String()), 400)
}
