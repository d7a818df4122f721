package rules

import (
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/features"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// SomeServerTakes reports whether a conforming resource can be created on the kind's
// release, or could be on one from before the rules that came later.
func SomeServerTakes(resource *tree.Value, kind *kinds.Kind, gates features.Gates) bool {
	takes := func(kind *kinds.Kind) bool {
		root := start(findings.New(resource), gates.Drop(resource, kind), kind, gates)
		defer root.finish()
		root.waivers = waivers{broken: map[string]bool{}, collecting: true}
		root.checkResource()
		return root.errors == 0
	}
	earliest := *kind
	earliest.Minor = 0
	return takes(kind) || takes(&earliest)
}
