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
		if err != nil {
			return err
		}
		prior, err := t.decode(req.PriorState, req.PriorPrivate)
		if err != nil {
			return err
		}
		ctx = kube.IfReachable(ctx) // a plan needs no cluster
		if !config.exists() {
			if prior.exists() {
				s.addresses.note(prior, config, false, r.about(prior))
				s.planDeletion(ctx, prior, r)
			}
			return nil
		}
		r.about(config).failure = config.cannot("plan")
		checkArguments(config.block, r)
		if !config.block.known("object_fields") {
			return onArgument("object_fields", "must be known when the plan is made, since it decides the type of object")
		}
		if t.isPatch {
			config.FieldManager = prior.FieldManager
		}
		if s.clusterUnknown && prior.exists() { // also with -refresh=false
			if prior.State, err = plan.Unseen(prior.State); err != nil {
				return err
			}
		}
		change, found := s.plan(ctx, prior.State, config.State)
		if !r.add(found) {
			return nil
		}
		if (config.Adopt || t.isPatch) && !prior.exists() {
			r.add(s.preview(ctx, config))
		}
		if !t.isPatch {
			s.addresses.note(prior, resource{change.Planned, config.block}, change.Replace, r)
		}
		if change.Replace {
			s.planDeletion(ctx, prior, r.about(prior))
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
		resp.PlannedState, err = t.encode(config.block, change.Planned)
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

// preview warns of what a create will do to an object that exists.
func (s *server) preview(ctx context.Context, config resource) diag.List {
	if id := config.ID(); id.APIVersion == "" || id.Kind == "" || id.Name == "" {
		return nil
	}
	_, live, err := s.find(ctx, config)
	if err != nil {
		return nil
	}
	return s.planner(ctx, 0).Preview(config.State, live)
}
