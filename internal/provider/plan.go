package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/provider/kube"
	"github.com/morphcheck/morphcheck/plan"
)

// ValidateResourceConfig leaves all checks to the plan. The schemas depend on the
// provider block, which Terraform has not sent yet.
func (s *server) ValidateResourceConfig(context.Context, *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return &tfprotov6.ValidateResourceConfigResponse{}, nil
}

func (s *server) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	resp := &tfprotov6.PlanResourceChangeResponse{PlannedState: req.ProposedNewState, PlannedPrivate: req.PriorPrivate}
	s.withResourceType(req.TypeName, &resp.Diagnostics, "Cannot plan the manifest", func(t *resourceType, r *report) error {
		config, err := t.decode(req.Config, nil)
		if err != nil || !config.exists() {
			return err
		}
		prior, err := t.decode(req.PriorState, req.PriorPrivate)
		if err != nil {
			return err
		}
		r.failure = config.cannot("plan")
		checkArguments(config.block, r)
		if !config.block.known("object_fields") {
			return onArgument("object_fields", "must be known when the plan is made, since it decides the type of object")
		}
		if t.isPatch {
			config.FieldManager = prior.FieldManager
		}
		ctx = kube.IfReachable(ctx) // a plan needs no cluster
		change, found := s.plan(ctx, prior.State, config.State)
		if !r.add(found) {
			return nil
		}
		if config.Adopt && !prior.exists() {
			r.add(s.previewAdoption(ctx, config))
		}
		if change.Replace {
			resp.RequiresReplace = []*tftypes.AttributePath{attributePath("manifest")}
			if prior.Manifest.Equal(config.Manifest) { // Terraform ignores an attribute that stays the same
				resp.RequiresReplace = []*tftypes.AttributePath{attributePath("object")}
			}
		}
		if t.isPatch && prior.exists() {
			config.block = config.block.with(patchManager, prior.block[patchManager])
		} else if t.isPatch {
			config.block = config.block.with(patchManager, tftypes.NewValue(tftypes.String, tftypes.UnknownValue))
		}
		resp.PlannedPrivate = change.Planned.Private
		resp.PlannedState, err = t.encode(config.block, change.Planned.Object)
		return err
	})
	return resp, nil
}

// plan takes no type from a schema while crds or kubernetes_version is unknown.
func (s *server) plan(ctx context.Context, prior, config plan.State) (plan.Change, diag.List) {
	if !s.schemasUnknown {
		return s.planner(ctx, 0).Plan(prior, config)
	}
	change, found := plan.Planner{}.Plan(prior, config)
	if !change.Planned.Object.IsFullyKnown() {
		config.SettingsUnknown = true
		return plan.Planner{}.Plan(prior, config)
	}
	return change, found
}

// previewAdoption warns that a create will take over an object, and of what it will remove from it.
func (s *server) previewAdoption(ctx context.Context, config resource) diag.List {
	id := config.id()
	if id.APIVersion == "" || id.Kind == "" || id.Name == "" {
		return nil
	}
	_, live, err := s.client.Find(ctx, id)
	if err != nil || live == nil {
		return nil
	}
	found := diag.List{{Severity: diag.Warning, Code: diag.CodeTerraform, Path: diag.Path{diag.Key("if_exists")},
		Message: "the object exists, so this create takes it over, and overwrites the fields that the manifest has"}}
	if _, removals := s.planner(ctx, 0).Apply(plan.State{}, config.State, live); !removals.HasErrors() {
		found = append(found, removals...)
	}
	return found
}
