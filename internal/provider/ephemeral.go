package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

func (s *server) ValidateEphemeralResourceConfig(_ context.Context, req *tfprotov6.ValidateEphemeralResourceConfigRequest) (*tfprotov6.ValidateEphemeralResourceConfigResponse, error) {
	resp := &tfprotov6.ValidateEphemeralResourceConfigResponse{}
	withDataSource(s.ephemerals[req.TypeName], req.Config, &resp.Diagnostics, func(attributes, *report) error { return nil })
	return resp, nil
}

// OpenEphemeralResource reads as a data source does. Terraform keeps the result out of the plan and the state.
func (s *server) OpenEphemeralResource(ctx context.Context, req *tfprotov6.OpenEphemeralResourceRequest) (*tfprotov6.OpenEphemeralResourceResponse, error) {
	resp := &tfprotov6.OpenEphemeralResourceResponse{}
	resp.Result, resp.Diagnostics = s.read(ctx, s.ephemerals[req.TypeName], req.Config)
	return resp, nil
}

// RenewEphemeralResource has nothing to do: a read holds no lease.
func (s *server) RenewEphemeralResource(context.Context, *tfprotov6.RenewEphemeralResourceRequest) (*tfprotov6.RenewEphemeralResourceResponse, error) {
	return &tfprotov6.RenewEphemeralResourceResponse{}, nil
}

func (s *server) CloseEphemeralResource(context.Context, *tfprotov6.CloseEphemeralResourceRequest) (*tfprotov6.CloseEphemeralResourceResponse, error) {
	return &tfprotov6.CloseEphemeralResourceResponse{}, nil
}
