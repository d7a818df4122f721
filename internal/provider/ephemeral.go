package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

func (s *server) ValidateEphemeralResourceConfig(_ context.Context, req *tfprotov6.ValidateEphemeralResourceConfigRequest) (*tfprotov6.ValidateEphemeralResourceConfigResponse, error) {
	resp := &tfprotov6.ValidateEphemeralResourceConfigResponse{}
	withDataSource(s.ephemerals[req.TypeName], req.Config, &resp.Diagnostics, func(attributes, *report) error { return nil })
	return resp, nil
}

// OpenEphemeralResource reads as a data source does. Terraform keeps the result out of the plan and the state.
func (s *server) OpenEphemeralResource(ctx context.Context, req *tfprotov6.OpenEphemeralResourceRequest) (*tfprotov6.OpenEphemeralResourceResponse, error) {
	resp := &tfprotov6.OpenEphemeralResourceResponse{}
	if source := s.ephemerals[req.TypeName]; s.clusterUnknown {
		resp.Result, resp.Diagnostics = unread(source, req.Config)
	} else {
		resp.Result, resp.Diagnostics = s.read(ctx, source, req.Config)
	}
	return resp, nil
}

// unread returns unknown values, since an error would block the very apply that makes the cluster
// known. Terraform has no other way to put the read off. OpenTofu refuses them, but obeys depends_on.
func unread(source *dataSource, config *tfprotov6.DynamicValue) (result *tfprotov6.DynamicValue, diagnostics []*tfprotov6.Diagnostic) {
	withDataSource(source, config, &diagnostics, func(block attributes, r *report) (err error) {
		r.warn("Not read yet", "The object can be read only during the apply, because "+errClusterUnknown.Error()+". "+
			"With OpenTofu, give this block a depends_on that names the cluster.")
		for _, a := range source.schema.Block.Attributes {
			if a.Computed {
				block = block.with(a.Name, tftypes.NewValue(a.Type, tftypes.UnknownValue))
			}
		}
		valueType, _ := source.schema.ValueType().(tftypes.Object)
		result, err = encodeBlock(source.schema, valueType, block)
		return err
	})
	return result, diagnostics
}

// RenewEphemeralResource has nothing to do: a read holds no lease.
func (s *server) RenewEphemeralResource(context.Context, *tfprotov6.RenewEphemeralResourceRequest) (*tfprotov6.RenewEphemeralResourceResponse, error) {
	return &tfprotov6.RenewEphemeralResourceResponse{}, nil
}

func (s *server) CloseEphemeralResource(context.Context, *tfprotov6.CloseEphemeralResourceRequest) (*tfprotov6.CloseEphemeralResourceResponse, error) {
	return &tfprotov6.CloseEphemeralResourceResponse{}, nil
}
