package load

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/suggest"
)

// definitionsOf returns the function that builds a named schema. As for kinds,
// v3 goes before v2, and two documents of one version must agree.
func definitionsOf(documents []*apiDocument, release *release) func(name string) (*kinds.Node, error) {
	documents = slices.SortedStableFunc(slices.Values(documents), func(a, b *apiDocument) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.origin.File, b.origin.File))
	})
	return func(name string) (*kinds.Node, error) {
		var node *kinds.Node
		var err error
		defining := slices.DeleteFunc(slices.Clone(documents), func(d *apiDocument) bool { return d.schemas.Get(name).IsNull() })
		switch {
		case len(defining) > 0:
			node, err = buildPlain(name, defining[0], defining[1:])
		case release.defines(name):
			node, err = release.builder.Reference(name)
		default:
			var names []string
			for _, document := range documents {
				for _, schema := range document.schemas.Fields() {
					names = append(names, schema.Key)
				}
			}
			return nil, kinds.UnknownDefinition(name, suggest.Closest(name, slices.Values(names)))
		}
		if err != nil {
			return nil, kinds.BrokenDefinition(name, err)
		}
		return node, nil
	}
}

func buildPlain(name string, best *apiDocument, others []*apiDocument) (*kinds.Node, error) {
	ref := best.reference(name)
	for _, other := range others {
		if other.rank == best.rank && definitionIdentity(other.refs.resolve, ref) != definitionIdentity(best.refs.resolve, ref) {
			return nil, fmt.Errorf("it is defined differently in %s and in %s; load them apart", best.origin, other.origin)
		}
	}
	return best.rest.Reference(ref)
}

// subtypes returns the function that finds the definitions which include one by allOf, at any remove.
func (d *apiDocument) subtypes() func(ref string) []string {
	direct := sync.OnceValue(func() map[string][]string {
		heirs := map[string][]string{}
		for _, schema := range d.schemas.SortedFields() {
			for _, base := range schema.Value.Get("allOf").Items() {
				ref := base.Get("$ref").Text()
				heirs[ref] = append(heirs[ref], d.reference(schema.Key))
			}
		}
		return heirs
	})
	return func(ref string) []string {
		family := []string{ref}
		for i := 0; i < len(family); i++ {
			for _, heir := range direct()[family[i]] {
				if !slices.Contains(family, heir) {
					family = append(family, heir)
				}
			}
		}
		return family[1:]
	}
}
