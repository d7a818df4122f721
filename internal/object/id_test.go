package object_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/tree"
)

func manifest(apiVersion string, namespace, name *tree.Value) *tree.Value {
	metadata := tree.NewObject(nil, tree.Pos{}).With("name", name)
	if namespace != nil {
		metadata = metadata.With("namespace", namespace)
	}
	return tree.NewObject(nil, tree.Pos{}).With("apiVersion", text(apiVersion)).With("kind", text("Widget")).With("metadata", metadata)
}

func text(s string) *tree.Value { return tree.NewString(s, tree.Pos{}) }

func TestIDOf(t *testing.T) {
	unknown := tree.NewUnknown(tree.Pos{})
	for name, test := range map[string]struct {
		manifest *tree.Value
		scope    kinds.Scope
		want     string
	}{
		"no namespace is the default one":     {manifest("a.io/v1", nil, text("w")), kinds.Namespaced, "Widget default/w"},
		"an unknown scope is namespaced":      {manifest("a.io/v1", nil, text("w")), kinds.UnknownScope, "Widget default/w"},
		"a cluster-scoped kind has none":      {manifest("a.io/v1", text("shop"), text("w")), kinds.ClusterScoped, "Widget w"},
		"not even one that is not known":      {manifest("a.io/v1", unknown, text("w")), kinds.ClusterScoped, "Widget w"},
		"an unknown namespace gives no ID":    {manifest("a.io/v1", unknown, text("w")), kinds.Namespaced, ""},
		"an unknown name gives no ID":         {manifest("a.io/v1", nil, unknown), kinds.Namespaced, ""},
		"a manifest with no apiVersion has 0": {manifest("", nil, text("w")), kinds.Namespaced, ""},
	} {
		id, isKnown := object.IDOf(test.manifest, test.scope)
		if assert.Equal(t, test.want != "", isKnown, name) && isKnown {
			assert.Equal(t, test.want, id.String(), name)
		}
	}
}

func TestVersionsAreOneObjectAndGroupsAreNot(t *testing.T) {
	id := object.NewID("a.io/v1", "Widget", "", "w", kinds.Namespaced)
	assert.Zero(t, id.Compare(object.NewID("a.io/v2", "Widget", "default", "w", kinds.Namespaced)))
	assert.Negative(t, id.Compare(object.NewID("b.io/v1", "Widget", "", "w", kinds.Namespaced)))
}
