//go:build acceptance

package builtin_test

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/morphcheck/morphcheck/internal/kinds/builtin"
	"github.com/morphcheck/morphcheck/internal/testkit/testcluster"
)

type server struct {
	client *http.Client
	host   string
}

func (s server) get(t *testing.T, path string, into any) http.Header {
	t.Helper()
	return s.send(t, http.MethodGet, path, "", into)
}

func (s server) send(t *testing.T, method, path, content string, into any) http.Header {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, s.host+path, strings.NewReader(content))
	require.NoError(t, err)
	response, err := s.client.Do(request)
	require.NoError(t, err)
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.NoError(t, json.Unmarshal(body, into), "%s: %s", path, response.Status)
	return response.Header
}

func apiPath(apiVersion string) string {
	if apiVersion == "v1" {
		return "/api/v1"
	}
	return "/apis/" + apiVersion
}

func TestReleaseMatchesServer(t *testing.T) {
	config := testcluster.Start(t).Config
	client, err := rest.HTTPClientFor(config)
	require.NoError(t, err)
	s := server{client, config.Host}

	var version struct{ Major, Minor, GitVersion string }
	s.get(t, "/version", &version)
	release := open(t, version.Major+"."+strings.TrimSuffix(version.Minor, "+"))
	t.Log("server", version.GitVersion)

	var groups metav1.APIGroupList
	s.get(t, "/apis", &groups)
	apiVersions := []string{"v1"}
	for _, group := range groups.Groups {
		for _, v := range group.Versions {
			apiVersions = append(apiVersions, v.GroupVersion)
		}
	}

	t.Run("discovery", func(t *testing.T) { compareDiscovery(t, s, apiVersions, release) })
	t.Run("deprecations", func(t *testing.T) { compareDeprecations(t, s, release) })
	t.Run("schemas", func(t *testing.T) { compareSchemas(t, s, apiVersions, release) })
}

func compareDiscovery(t *testing.T, s server, apiVersions []string, release *builtin.Release) {
	var theirs, ours []builtin.Resource
	for _, apiVersion := range apiVersions {
		var list metav1.APIResourceList
		s.get(t, apiPath(apiVersion), &list)
		for _, r := range list.APIResources {
			if strings.Contains(r.Name, "/") {
				continue
			}
			theirs = append(theirs, builtin.Resource{
				APIVersion: apiVersion, Kind: r.Kind, Plural: r.Name, ShortNames: r.ShortNames, Namespaced: r.Namespaced,
				StatusSubresource: slices.ContainsFunc(list.APIResources, func(sub metav1.APIResource) bool { return sub.Name == r.Name+"/status" }),
			})
		}
	}
	for _, r := range release.Resources() {
		r.Definition, r.DeprecatedIn, r.RemovedIn, r.Replacement = "", "", "", ""
		ours = append(ours, r)
	}
	assert.ElementsMatch(t, theirs, ours)
	t.Log(len(ours), "kinds")
}

func compareDeprecations(t *testing.T, s server, release *builtin.Release) {
	for _, r := range release.Resources() {
		var ignored any
		warning := s.get(t, apiPath(r.APIVersion)+"/"+r.Plural, &ignored).Get("Warning")
		if r.DeprecatedIn == "" {
			assert.Empty(t, warning, r.Kind)
			continue
		}
		want := r.APIVersion + " " + r.Kind + " is deprecated in v" + r.DeprecatedIn + "+"
		if r.RemovedIn != "" {
			want += ", unavailable in v" + r.RemovedIn + "+"
		}
		if r.Replacement != "" {
			want += "; use " + r.Replacement
		}
		assert.Equal(t, `299 - "`+want+`"`, warning)
	}
}

func compareSchemas(t *testing.T, s server, apiVersions []string, release *builtin.Release) {
	var document struct {
		Components struct{ Schemas map[string]object }
	}
	for _, apiVersion := range apiVersions {
		s.get(t, "/openapi/v3"+apiPath(apiVersion), &document) // Adds to the map.
	}
	served := document.Components.Schemas
	for _, r := range release.Resources() {
		group, version := path.Split(r.APIVersion)
		assert.Contains(t, served[r.Definition]["x-kubernetes-group-version-kind"],
			object{"group": strings.TrimSuffix(group, "/"), "version": version, "kind": r.Kind})
	}

	definitions := reachable(t, release)
	for name, ours := range definitions {
		if !assert.NotNil(t, served[name], "the server has no %s", name) {
			continue
		}
		if _, special := specialDefinitions()[name]; special {
			assert.NotContains(t, served[name], "properties", name)
			continue
		}
		theirs := served[name]
		reduce(theirs, ours)
		if property, ok := unpublishedEnums()[name]; ok {
			asObject(asObject(theirs["properties"])[property])["enum"] = enforcedEnum(t, s, property)
		}
		walk(ours, func(node object) { delete(node, "x-pointer") })
		assert.Equal(t, theirs, ours, name)
	}
	t.Log(len(definitions), "definitions")
}

// unpublishedEnums maps a definition to a property whose Go type is marked as
// an enum, though the server's document does not show it.
func unpublishedEnums() map[string]string {
	const admission = "io.k8s.api.admissionregistration.v1."
	return map[string]string{
		admission + "MutatingWebhook":         "reinvocationPolicy",
		admission + "NamedRuleWithOperations": "scope",
		admission + "RuleWithOperations":      "scope",
	}
}

// enforcedEnum reads the supported values from the server's refusal of another.
func enforcedEnum(t *testing.T, s server, property string) []any {
	t.Helper()
	var status metav1.Status
	s.send(t, http.MethodPost, "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations?dryRun=All",
		`{"metadata":{"name":"a"},"webhooks":[{"reinvocationPolicy":"x","rules":[{"scope":"x"}]}]}`, &status)
	require.NotNil(t, status.Details, status.Message)
	var values []any
	for _, cause := range status.Details.Causes {
		if _, list, ok := strings.Cut(cause.Message, "supported values: "); ok && strings.HasSuffix(cause.Field, "."+property) {
			require.NoError(t, json.Unmarshal([]byte("["+list+"]"), &values))
		}
	}
	return values
}

// reduce takes from a server's schema what the embedded form leaves out on
// purpose. Any other keyword stays, and so fails the comparison.
func reduce(theirs, ours object) {
	for _, keyword := range []string{
		"description", "x-kubernetes-group-version-kind", "x-kubernetes-unions",
		"x-kubernetes-patch-strategy", "x-kubernetes-patch-merge-key",
	} {
		delete(theirs, keyword)
	}
	if wrapped, ok := theirs["allOf"].([]any); ok && len(wrapped) == 1 {
		delete(theirs, "allOf")
		maps.Copy(theirs, asObject(wrapped[0]))
	}
	if ref, ok := theirs["$ref"].(string); ok {
		theirs["$ref"] = path.Base(ref)
	}
	if value, ok := theirs["default"]; ok && ours["x-pointer"] == nil {
		if reflect.ValueOf(value).IsZero() || reflect.DeepEqual(value, object{}) {
			delete(theirs, "default")
		}
	}
	for _, keyword := range []string{"items", "additionalProperties"} {
		if child := asObject(theirs[keyword]); child != nil {
			reduce(child, asObject(ours[keyword]))
		}
	}
	for name, child := range asObject(theirs["properties"]) {
		reduce(asObject(child), asObject(asObject(ours["properties"])[name]))
	}
}
