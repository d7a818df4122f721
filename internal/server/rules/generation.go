package rules

import (
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/features"
)

// CountsGenerations reports whether the server sets metadata.generation on the objects of a kind.
func CountsGenerations(kind *kinds.Kind, gates features.Gates) bool {
	return !(&run{kind: kind, gates: gates}).keepsGeneration() && !kind.Is("apps", "ControllerRevision")
}
