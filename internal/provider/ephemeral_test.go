package provider

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEphemeralObjectIsUnknownUntilTheClusterIsKnown(t *testing.T) {
	h := newHarness(t)
	require.Empty(t, h.apply(t.Context(), resourceWith("one")))
	valueType := objectSchema("").ValueType()
	open := func() attributes {
		resp, err := h.provider.OpenEphemeralResource(t.Context(), &tfprotov6.OpenEphemeralResourceRequest{
			TypeName: "morph_object", Config: h.encode(fields{"api_version": "v1", "kind": "ConfigMap", "name": "a"}, valueType)})
		require.NoError(t, err)
		require.Empty(t, errorsOf(resp.Diagnostics))
		result, err := resp.Result.Unmarshal(valueType)
		require.NoError(t, err)
		return attributesOf(result)
	}
	assert.Equal(t, "one", attributesOf(attributesOf(open()["object"])["data"]).text("key"))

	require.Empty(t, h.configure(fields{"host": h.api.URL}, "token"))
	unread := open()
	assert.Equal(t, "a", unread.text("name"))
	assert.False(t, unread["secret_data"].IsKnown())
}
