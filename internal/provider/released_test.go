package provider

import (
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/plan"
)

// The files hold the attributes and the private state that a release stored, and the object that the
// server then had. Never write them anew. The Service has a value that the server stored in place of the
// manifest's, and the Secret one that someone changed; both are of commit 2e20bb0. Commit f0d598b wrote
// the Deployment, with a write-only variable and an annotation that a controller overwrote, and the patch.
func TestReleasedStateOpensWholeAndPlansNoChange(t *testing.T) {
	for kind, typeName := range map[string]string{"Service": "morph_manifest", "Secret": "morph_manifest", "Deployment": "morph_manifest", "ConfigMap": "morph_patch"} {
		t.Run(kind, func(t *testing.T) {
			var frozen struct {
				Attributes json.RawMessage
				Private    []byte
				Live       fields
			}
			text, err := os.ReadFile("testdata/released/" + strings.ToLower(kind) + ".json")
			require.NoError(t, err)
			require.NoError(t, json.Unmarshal(text, &frozen))
			h := newHarness(t)
			h.typeName = typeName
			always(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/api/v1" || r.URL.Path == "/apis/apps/v1" {
					answer(w, http.StatusOK, fields{"resources": []any{fields{"name": "things", "kind": kind, "namespaced": true}}})
				} else {
					answer(w, http.StatusOK, frozen.Live)
				}
			})(h)
			upgraded, err := h.provider.UpgradeResourceState(t.Context(),
				&tfprotov6.UpgradeResourceStateRequest{TypeName: h.typeName, Version: 1, RawState: &tfprotov6.RawState{JSON: frozen.Attributes}})
			require.NoError(t, err)
			require.Empty(t, upgraded.Diagnostics)
			h.state, h.private = upgraded.UpgradedState, frozen.Private
			stored := h.resource()
			assert.Equal(t, stored.ID().Name, stored.block.text("name"), "even before a refresh")
			require.Empty(t, h.refresh())
			assert.NotContains(t, h.resource().Object.String(), "write-only")

			var before, after fields
			require.NoError(t, json.Unmarshal(frozen.Private, &before))
			require.NoError(t, json.Unmarshal(h.private, &after))
			assert.Subset(t, after, before)
			assert.True(t, stored.Manifest.Equal(h.resource().Manifest))

			config, err := h.resourceType().encode(stored.block, plan.State{})
			require.NoError(t, err)
			planned, err := h.provider.PlanResourceChange(t.Context(),
				&tfprotov6.PlanResourceChangeRequest{TypeName: h.typeName, PriorState: h.state, PriorPrivate: h.private, Config: config})
			require.NoError(t, err)
			assert.Empty(t, planned.Diagnostics)
			assert.Equal(t, h.state, planned.PlannedState)
		})
	}
}
