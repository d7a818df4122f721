package check

import (
	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// comments finds the ignore comments that cover a resource's diagnostics.
type comments struct{ resource *render.Resource }

func newComments(resource *render.Resource, _ *tree.Value) comments { return comments{resource} }

// ignores looks where the finding stands. Only a Terraform block answers for what it takes
// from elsewhere, such as a local, so a comment above one covers all that the block makes.
func (c comments) ignores(found diag.Diagnostic) bool {
	lines := c.resource.Lines
	return lines.Ignores(found.Position, found.Code) || c.resource.Address != "" && lines.IgnoresBelow(c.resource.Pos.Position(), found.Code)
}
