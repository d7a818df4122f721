package provider

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/plan"
)

func (s *server) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	resp := &tfprotov6.ReadResourceResponse{NewState: req.CurrentState, Private: req.Private}
	s.withResourceType(req.TypeName, &resp.Diagnostics, "Cannot read the object", func(t *resourceType, r *report) error {
		s.hasRead.Store(true)
		prior, err := t.decode(req.CurrentState, req.Private)
		if err != nil || !prior.exists() {
			return err
		}
		r.failure = prior.cannot("read")
		_, live, err := s.find(ctx, prior)
		switch {
		case errors.Is(err, errClusterUnknown) && !prior.Manifest.IsNull():
			// An error would block the very apply that makes the settings known.
			r.warn("Not refreshed", "The plan relies on the stored state, because "+errClusterUnknown.Error()+". "+
				"The apply makes each object that the cluster lacks, and else writes to the one of that name.")
			unseen, err := plan.Unseen(prior.State)
			resp.Private = unseen.Private
			return err
		case err != nil:
			return err
		case live == nil:
			resp.NewState, err = t.absent()
			return err
		}
		state, err := s.planner(ctx, 0).Describe(prior.State, live)
		if err != nil {
			return err
		}
		resp.Private = state.Private
		resp.NewState, err = t.encode(prior.block.with("manifest", state.Manifest), state)
		return err
	})
	return resp, nil
}

func (s *server) ImportResourceState(_ context.Context, req *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	resp := &tfprotov6.ImportResourceStateResponse{}
	s.withResourceType(req.TypeName, &resp.Diagnostics, "Cannot import the object", func(t *resourceType, _ *report) error {
		if t.isPatch {
			return errors.New("a patch cannot be imported, and need not be: creating it changes only the fields that differ")
		}
		state, err := plan.Import(req.ID)
		if err != nil {
			return err
		}
		encoded, err := t.encode(nil, state)
		resp.ImportedResources = []*tfprotov6.ImportedResource{{TypeName: req.TypeName, State: encoded}}
		return err
	})
	return resp, nil
}

func (s *server) UpgradeResourceState(_ context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	resp := &tfprotov6.UpgradeResourceStateResponse{}
	s.withResourceType(req.TypeName, &resp.Diagnostics, "Cannot load the state", func(t *resourceType, _ *report) (err error) {
		resp.UpgradedState, err = t.restored(plan.Upgrade(req.RawState.JSON, t.valueType))
		return err
	})
	return resp, nil
}

func (s *server) MoveResourceState(_ context.Context, req *tfprotov6.MoveResourceStateRequest) (*tfprotov6.MoveResourceStateResponse, error) {
	resp := &tfprotov6.MoveResourceStateResponse{}
	s.withResourceType(req.TargetTypeName, &resp.Diagnostics, "Cannot move the resource", func(t *resourceType, _ *report) (err error) {
		switch {
		case req.SourceTypeName == req.TargetTypeName: // from this provider at another address
			resp.TargetPrivate = req.SourcePrivate
			resp.TargetState, err = t.restored(plan.Upgrade(req.SourceState.JSON, t.valueType))
		case t.isPatch:
			err = fmt.Errorf("a %s cannot become a patch; remove it from the state, and create the patch", req.SourceTypeName)
		default:
			resp.TargetState, err = t.restored(plan.Move(req.SourceTypeName, req.SourceSchemaVersion, req.SourceState.JSON, t.valueType))
		}
		return err
	})
	return resp, nil
}

func (t *resourceType) restored(state tftypes.Value, err error) (*tfprotov6.DynamicValue, error) {
	if err != nil {
		return nil, err
	}
	stored := t.resourceOf(state, nil)
	stored.Summary = stored.Summarize()
	return t.encode(stored.block, stored.State)
}
