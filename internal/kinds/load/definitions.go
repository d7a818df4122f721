package load

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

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
		defining := slices.DeleteFunc(slices.Clone(documents), func(d *apiDocument) bool {
			_, defines := d.schemas[name]
			return !defines
		})
		switch {
		case len(defining) > 0:
			node, err = buildPlain(name, defining[0], defining[1:])
		case release.defines(name):
			node, err = release.builder.Reference(name)
		default:
			var names []string
			for _, document := range documents {
				names = slices.AppendSeq(names, maps.Keys(document.schemas))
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
	return best.plain.Reference(ref)
}
