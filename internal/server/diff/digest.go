package diff

import (
	"hash/fnv"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// digests gives values that are equal in meaning one number. It remembers those
// of lists, so that nested lists are not hashed again at every level. A collision
// only pairs two items badly: pairs are still compared.
type digests map[placed]uint64

type placed struct {
	value *tree.Value
	node  *kinds.Node
}

func (d digests) of(v *tree.Value, node *kinds.Node) uint64 {
	sum := uint64(v.Kind())
	switch v.Kind() {
	case tree.Object:
		for _, field := range v.Fields() {
			if !stored.Omitted(field.Value, node, field.Key) {
				sum += combine(hashText(field.Key), d.of(field.Value, node.Field(field.Key)))
			}
		}
	case tree.List:
		if known, found := d[placed{v, node}]; found {
			return known
		}
		for i, item := range v.Items() {
			if Unordered(node) {
				i = 0
			}
			sum += combine(uint64(i), d.of(item, node.Item()))
		}
		d[placed{v, node}] = sum
	default:
		if spelling := stored.Canonical(v, node); spelling != "" {
			return hashText(spelling)
		}
		return hashText(string(v.AppendIdentity(nil)))
	}
	return sum
}

func hashText(text string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text)) // a hash never fails
	return hash.Sum64()
}

// combine scatters its result, so that sums of results do not cancel out.
func combine(place, content uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	mixed := ((place+1)*odd ^ content) * odd
	return (mixed ^ mixed>>32) * odd
}
