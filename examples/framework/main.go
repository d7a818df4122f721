// Command framework is a small Terraform provider on terraform-plugin-framework,
// which shows a whole resource built with package morph. Copy what you need.
//
// It has one resource, example_manifest, in resource.go. This file sets the
// provider up, and cluster.go finds a kind's schema and its client.
package main

import (
	"context"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

const address = "example.com/example/example"

func main() {
	newProvider := func() provider.Provider { return exampleProvider{} }
	if err := providerserver.Serve(context.Background(), newProvider, providerserver.ServeOpts{Address: address}); err != nil {
		log.Fatal(err)
	}
}

type exampleProvider struct{}

func (exampleProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "example"
}

func (exampleProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"config_path": schema.StringAttribute{Required: true, Description: "The kubeconfig file."},
		"crds":        schema.ListAttribute{Optional: true, ElementType: types.StringType, Description: "Files and folders of CRDs."},
	}
}

func (exampleProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var config struct {
		ConfigPath string   `tfsdk:"config_path"`
		CRDs       []string `tfsdk:"crds"`
	}
	if resp.Diagnostics = req.Config.Get(ctx, &config); resp.Diagnostics.HasError() {
		return
	}
	connected, err := connect(config.ConfigPath, config.CRDs)
	if !failed(&resp.Diagnostics, "Cannot configure the provider", err) {
		resp.ResourceData = connected
	}
}

func (exampleProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return &manifestResource{} }}
}

func (exampleProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }
