package provider

import (
	"maps"
	"net/http"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/kinds"
	judge "github.com/morphcheck/morphcheck/internal/server"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/tree"
)

func TestPlanGivesTheCheckersVerdict(t *testing.T) {
	h := newHarness(t)
	s, err := h.provider.schemas.Lookup("v1", "ConfigMap")
	require.NoError(t, err)
	for _, test := range []struct {
		metadata fields
		errors   int
	}{
		{fields{"name": "a", "namespace": "default", "uid": "left-over"}, 0},
		{fields{"generateName": "a-", "namespace": "default"}, 1},
		{fields{"namespace": "default"}, 1},
	} {
		config := resourceWith("one")
		config["manifest"].(fields)["metadata"] = test.metadata
		written, _ := tree.FromGo(config["manifest"])
		verdict := new(judge.Server).Judge(t.Context(), judge.Request{Object: written, Kind: (*kinds.Handle)(s).Kind(), Client: client.MorphManifest})
		diagnostics := h.plan(config).Diagnostics
		require.Len(t, verdict, test.errors)
		require.Len(t, diagnostics, test.errors)
		for i, d := range verdict {
			assert.Equal(t, d.Error()+"\n\nHelp: "+d.Help, diagnostics[i].Detail)
		}
	}
}

func TestRulesFollowTheClustersRelease(t *testing.T) {
	h := newHarness(t)
	always(func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusOK, fields{"major": "1", "minor": "34+"})
	})(h)
	config := fields{"manifest": fields{"apiVersion": "v1", "kind": "Service", "metadata": fields{"name": "1st", "namespace": "default"},
		"spec": fields{"ports": []any{fields{"port": 80}}}}}
	assert.Contains(t, errorsOf(h.plan(config).Diagnostics), "metadata.name")
	h.connect(fields{"kubernetes_version": "1.37"})
	assert.Empty(t, errorsOf(h.plan(config).Diagnostics))
}

func TestBadArgumentsAreErrorsOnTheirAttributes(t *testing.T) {
	h := newHarness(t)
	for argument, value := range map[string]any{
		"sensitive_fields": []any{"dta.key"}, "object_fields": []any{"metadata.name.first"}, "computed_fields": []any{"a..b"},
		"manifest_wo": fields{"metadata": fields{"name": "sesame"}}, "if_exists": "take",
	} {
		config := resourceWith("one")
		config[argument] = value
		diagnostics := h.plan(config).Diagnostics
		require.Len(t, diagnostics, 1, argument)
		assert.Equal(t, attributePath(argument), diagnostics[0].Attribute)
		assert.NotContains(t, diagnostics[0].Detail, "sesame")
	}
	for argument, value := range map[string]string{"label_selector": "a in (", "field_selector": "a", "namespace": "a/b", "kind": "Kettle"} {
		resp := h.read("morph_objects", fields{"api_version": "v1", "kind": "ConfigMap"}, fields{argument: value})
		require.Len(t, resp.Diagnostics, 1, argument)
		assert.Equal(t, attributePath(argument), resp.Diagnostics[0].Attribute)
	}
}

func (h *harness) read(source string, config, more fields) *tfprotov6.ReadDataSourceResponse {
	maps.Copy(config, more)
	resp, err := h.provider.ReadDataSource(h.Context(),
		&tfprotov6.ReadDataSourceRequest{TypeName: source, Config: h.encode(config, h.provider.dataSources[source].schema.ValueType())})
	require.NoError(h, err)
	return resp
}

func TestSecretsAreListedInPagesAndShownOnlyAsSensitive(t *testing.T) {
	h := newHarness(t)
	always(func(w http.ResponseWriter, r *http.Request) {
		name, next := "a", "more"
		if r.URL.Query().Get("continue") == next {
			name, next = "b", ""
		}
		if r.URL.Path == "/api/v1" {
			answer(w, http.StatusOK, fields{"resources": []any{fields{"name": "secrets", "kind": "Secret", "namespaced": true}}})
			return
		}
		assert.Equal(t, "app=web", r.URL.Query().Get("labelSelector"))
		answer(w, http.StatusOK, fields{"apiVersion": "v1", "kind": "SecretList", "metadata": fields{"continue": next}, "items": []any{fields{
			"metadata": fields{"name": name, "namespace": "web", "annotations": fields{"copy": "c2VzYW1l"}}, "data": fields{"p": "c2VzYW1l"}}}})
	})(h)
	resp := h.read("morph_objects", fields{"api_version": "v1", "kind": "Secret", "label_selector": "app=web"}, nil)
	require.Empty(t, resp.Diagnostics)
	state, err := resp.State.Unmarshal(objectsSchema().ValueType())
	require.NoError(t, err)
	block := attributesOf(state)
	assert.Len(t, block.blocks("objects"), 2)
	assert.NotContains(t, block["objects"].String(), "c2VzYW1l")
	assert.Equal(t, map[string]string{"p": "sesame"}, attributesOf(block["secret_data"]).textMap("web/b"))
}

func TestDecodeErrorHasItsLine(t *testing.T) {
	text, err := tfprotov6.NewDynamicValue(tftypes.String, tftypes.NewValue(tftypes.String, "apiVersion: v1\nkind: Pod\n---\nkind: Pod\n"))
	require.NoError(t, err)
	resp, err := New().CallFunction(t.Context(), &tfprotov6.CallFunctionRequest{Name: "decode", Arguments: []*tfprotov6.DynamicValue{&text}})
	require.NoError(t, err)
	assert.Contains(t, resp.Error.Text, "line 4")
}
