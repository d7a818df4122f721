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
	run, err := check.Prepare(t.Context(), []string{"."}, check.Options{})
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

func TestJinjaInsideAScalarHidesNoSyntaxError(t *testing.T) {
	const broken = manifest + " data:\n"
	for text, want := range map[string]check.Status{
		"  a: |\n    {% for a in b %}\n":                 check.Invalid,
		"  a: &x >-2 # note\r\n\r\n    {% if a %}\r\n":   check.Invalid,
		"  \"a: b\": |+\n    text\n\n      {% if a %}\n": check.Invalid,
		"  a:\n  - |\n   {% if a %}\n":                   check.Invalid,
		"  a:\n    |\n    {% if a %}\n":                  check.Invalid,
		"  a: 'it''s\n    {% if a %}\n    b'\n":          check.Invalid,
		"  a: \"b\n    {% if a %}\n    b\"\n":            check.Invalid,
		"  a: |\n    text\n{% if a %}\n":                 check.Ignored,
		"  a:\n  - b: |\n      text\n    {% if a %}\n":   check.Ignored,
		"  a: 'closed'\n    {% if a %}\n":                check.Ignored,
		"  a: b |\n    {% if a %}\n":                     check.Ignored,
	} {
		assert.Equal(t, want, resultsOf(t, broken+text)[0].Status, text)
	}
}

func TestFluxSpecUnderKustomizeGroupFails(t *testing.T) {
	const head = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nmetadata: {name: a}\n"
	assert.Equal(t, check.Ignored, resultsOf(t, head+"resources: [b.yaml]\n")[0].Status)

	result := resultsOf(t, head+"spec: {path: ./apps}\n")[0]
	require.Equal(t, check.Invalid, result.Status)
	assert.Equal(t, "kustomize.toolkit.fluxcd.io/v1", result.Diagnostics[0].Suggestion)
	assert.Empty(t, result.Diagnostics[0].Help, "no schema can be pulled for it")
}

func TestWhatEachFindingRepeatsIsShort(t *testing.T) {
	long := strings.Repeat("x", 100_000)
	result := resultsOf(t, "# Source: "+long+"\n"+strings.Replace(manifest, "a}", long+"}", 1)+"data:\n  ? "+long+"\n  : 1\n")[0]
	assert.Less(t, len(result.Source), 400)
	assert.Less(t, len(result.Name), 2000)
	require.NotEmpty(t, result.Diagnostics)
	assert.Less(t, len(result.Diagnostics[len(result.Diagnostics)-1].Path.String()), 400)
}
