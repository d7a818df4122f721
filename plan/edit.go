package plan

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/server/planned"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// edit is a write that is being planned.
type edit struct {
	kind   kind
	policy policy
	// written is the manifest, and want its request.
	written, want *tree.Value
	// previous is the prior manifest, which is nil after an import.
	previous *tree.Value
	prior    tftypes.Value
	drift    []departure
	waits    bool
}

// shared returns the edit as package planned takes it.
func (e edit) shared() planned.Edit {
	shared := planned.Edit{
		Client: client.MorphManifest, Root: e.kind.root(), Kind: e.kind.Kind, SchemaMayChange: !e.kind.stable,
		Manifest: e.written, Request: e.want, Computed: e.policy.computed, Shown: shown,
		PriorManifest: e.previous, PriorObject: e.prior, Waits: e.waits,
	}
	if e.previous != nil {
		shared.PriorRequest, _ = e.kind.conformed(e.previous)
	}
	for _, drifted := range e.drift {
		shared.Drift = append(shared.Drift, diag.Path(drifted.Path))
	}
	return shared
}
