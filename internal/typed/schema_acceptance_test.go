//go:build acceptance

package typed

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/testkit/testtyped"
)

// providerBlock is a block, or an attribute's nested type, as "tofu providers schema" prints it.
type providerBlock struct {
	Attributes map[string]struct {
		Type               any
		Nested             *providerBlock `json:"nested_type"`
		Optional, Required bool
	}
	Blocks map[string]struct{ Block providerBlock } `json:"block_types"`
}

func TestEveryAttributeOfTheProviderIsMappedOrNotSent(t *testing.T) {
	var printed struct {
		Providers map[string]struct {
			Resources map[string]struct{ Block providerBlock } `json:"resource_schemas"`
		} `json:"provider_schemas"`
	}
	require.NoError(t, json.Unmarshal(testtyped.New(t, "").MustRun("providers", "schema", "-json"), &printed))
	require.Len(t, printed.Providers, 1)
	compared, removed := 0, 0
	for _, provider := range printed.Providers {
		require.Len(t, provider.Resources, 81)
		for name, resource := range provider.Resources {
			typ, found := Lookup(name)
			switch {
			case name == "kubernetes_manifest" || name == "kubernetes_token_request_v1": // the second stores no object
				assert.False(t, found, name)
			case !assert.True(t, found, name):
			case typ.Successor != "":
				assert.Contains(t, provider.Resources, typ.Successor)
				removed++
			default:
				compared += compare(t, typ, name, typ.Schema(), resource.Block)
			}
		}
	}
	assert.Equal(t, 6, removed)
	t.Logf("compared %d attributes and blocks", compared)
}

// compare also holds the tables to the provider's types and names. It returns the number of attributes and blocks.
func compare(t *testing.T, typ Type, path string, ours Block, theirs providerBlock) (count int) {
	lookup := func(name string) (Attribute, bool) {
		count++
		a, found := ours.Attribute(name)
		assert.True(t, found, "%s.%s is neither mapped nor listed as not sent", path, name)
		if a.property != nil && ours.own == nil && !strings.HasSuffix(name, "_wo") && !slices.Contains(oddlySplit, name) {
			assert.Equal(t, name, ours.attributeName(a.property), path)
		}
		return a, found && a.Form != NotSent
	}
	nested := func(name string, body providerBlock) {
		if a, isSent := lookup(name); isSent && assert.Equal(t, Nested, a.Form, "%s.%s", path, name) {
			count += compare(t, typ, path+"."+name, a.Body, body)
		}
	}
	for name, block := range theirs.Blocks {
		nested(name, block.Block)
	}
	for name, attribute := range theirs.Attributes {
		if attribute.Nested != nil {
			nested(name, *attribute.Nested)
			continue
		}
		a, isSent := lookup(name)
		if !isSent {
			continue
		}
		where, element, collection := path+"."+name, attribute.Type, any(nil)
		if parts, isCollection := element.([]any); isCollection {
			collection, element = parts[0], parts[1]
		}
		assert.True(t, attribute.Optional || attribute.Required, "%s is only computed", where)
		assert.Equal(t, collection != nil, a.IsCollection, where)
		assert.Equal(t, element, map[Form]string{Text: "string", Number: "number", Bool: "bool"}[a.Form], where)
		_, isSet := setSuffix(typ.Kind, a)
		assert.Equal(t, collection == "set", isSet, "whether %s is a set", where)
	}
	return count
}

// oddlySplit are the names whose underscores no rule would guess. A finding names them rightly if they are written.
var oddlySplit = []string{"target_ww_ns", "ceph_fs", "timezone", "run_as_username"}
