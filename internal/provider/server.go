// Package provider is terraform-provider-morph: Terraform's protocol on one side
// and a Kubernetes client on the other. Every decision is in package plan. It uses
// only morphcheck's public packages, so that another provider can start from it.
package provider

import (
	"context"
	"errors"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/openapi"
	"github.com/morphcheck/morphcheck/plan"
	"github.com/morphcheck/morphcheck/schema"
	"github.com/morphcheck/morphcheck/validate"
)

const resourceName = "morph_manifest"

type server struct {
	unsupported
	resourceType tftypes.Object
	validator    plan.Validator
	limits       limits

	// ConfigureProvider sets these, before any call that reads them.
	schemas *schema.Registry
	cluster *cluster
	// schemasUnknown is set while crds or kubernetes_version is not known.
	schemasUnknown bool
}

// limits bound the waits that no timeouts block does.
type limits struct {
	request time.Duration
	// dependency is how long a write waits for its kind or namespace to appear.
	dependency time.Duration
	// publication is how long a server may take to put a changed CRD into effect.
	publication time.Duration
}

// New returns a provider that is not configured yet.
func New() tfprotov6.ProviderServer {
	resourceType, _ := resourceSchema().ValueType().(tftypes.Object)
	return &server{resourceType: resourceType, validator: validate.New(),
		limits: limits{request: time.Minute, dependency: time.Minute, publication: 5 * time.Second}}
}

func capabilities() *tfprotov6.ServerCapabilities {
	return &tfprotov6.ServerCapabilities{GetProviderSchemaOptional: true, MoveResourceState: true}
}

func (s *server) GetMetadata(context.Context, *tfprotov6.GetMetadataRequest) (*tfprotov6.GetMetadataResponse, error) {
	return &tfprotov6.GetMetadataResponse{ServerCapabilities: capabilities(), Resources: []tfprotov6.ResourceMetadata{{TypeName: resourceName}}}, nil
}

func (s *server) GetProviderSchema(context.Context, *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
	return &tfprotov6.GetProviderSchemaResponse{ServerCapabilities: capabilities(), Provider: providerSchema(),
		ResourceSchemas: map[string]*tfprotov6.Schema{resourceName: resourceSchema()}}, nil
}

func (s *server) ValidateProviderConfig(_ context.Context, req *tfprotov6.ValidateProviderConfigRequest) (*tfprotov6.ValidateProviderConfigResponse, error) {
	return &tfprotov6.ValidateProviderConfigResponse{PreparedConfig: req.Config}, nil
}

// ConfigureProvider does not contact the cluster, which may not exist yet.
func (s *server) ConfigureProvider(_ context.Context, req *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error) {
	resp := &tfprotov6.ConfigureProviderResponse{}
	guarded(&resp.Diagnostics, "Cannot configure the provider", func(r *report) error {
		value, err := req.Config.Unmarshal(providerSchema().ValueType())
		if err != nil {
			return err
		}
		settings := attributesOf(value)
		release := openapi.Kubernetes(settings.text("kubernetes_version"))
		s.cluster = newCluster(settings, release, s.limits.request)
		s.schemasUnknown = !settings.known("crds", "kubernetes_version")
		sources := []openapi.Source{release}
		for _, path := range settings.texts("crds") {
			if !s.schemasUnknown {
				sources = append(sources, openapi.Path(expandHome(path)))
			}
		}
		if s.schemas, err = openapi.Load(sources...); err != nil {
			return err
		}
		for _, problem := range s.schemas.Problems() {
			r.warn("A schema in crds cannot be used", problem.Error())
		}
		return nil
	})
	return resp, nil
}

// StopProvider has nothing to do: tf6server cancels the context of each call.
func (s *server) StopProvider(context.Context, *tfprotov6.StopProviderRequest) (*tfprotov6.StopProviderResponse, error) {
	return &tfprotov6.StopProviderResponse{}, nil
}

// planner waits up to patience for the cluster to publish a kind's schema.
func (s *server) planner(ctx context.Context, patience time.Duration) plan.Planner {
	return plan.Planner{Schemas: s.schemas, Validator: s.validator, Cluster: func(apiVersion, kind string) (*schema.Schema, error) {
		return s.cluster.schema(ctx, apiVersion, kind, patience)
	}}
}

// unsupported answers for what this provider does not declare.
type unsupported struct{}

var errUnsupported = errors.New("the provider has only the resource " + resourceName)

func (unsupported) GetResourceIdentitySchemas(context.Context, *tfprotov6.GetResourceIdentitySchemasRequest) (*tfprotov6.GetResourceIdentitySchemasResponse, error) {
	return &tfprotov6.GetResourceIdentitySchemasResponse{}, nil
}

func (unsupported) GetFunctions(context.Context, *tfprotov6.GetFunctionsRequest) (*tfprotov6.GetFunctionsResponse, error) {
	return &tfprotov6.GetFunctionsResponse{}, nil
}

func (unsupported) UpgradeResourceIdentity(context.Context, *tfprotov6.UpgradeResourceIdentityRequest) (*tfprotov6.UpgradeResourceIdentityResponse, error) {
	return nil, errUnsupported
}

func (unsupported) CallFunction(context.Context, *tfprotov6.CallFunctionRequest) (*tfprotov6.CallFunctionResponse, error) {
	return nil, errUnsupported
}

func (unsupported) ValidateDataResourceConfig(context.Context, *tfprotov6.ValidateDataResourceConfigRequest) (*tfprotov6.ValidateDataResourceConfigResponse, error) {
	return nil, errUnsupported
}

func (unsupported) ReadDataSource(context.Context, *tfprotov6.ReadDataSourceRequest) (*tfprotov6.ReadDataSourceResponse, error) {
	return nil, errUnsupported
}

func (unsupported) ValidateEphemeralResourceConfig(context.Context, *tfprotov6.ValidateEphemeralResourceConfigRequest) (*tfprotov6.ValidateEphemeralResourceConfigResponse, error) {
	return nil, errUnsupported
}

func (unsupported) OpenEphemeralResource(context.Context, *tfprotov6.OpenEphemeralResourceRequest) (*tfprotov6.OpenEphemeralResourceResponse, error) {
	return nil, errUnsupported
}

func (unsupported) RenewEphemeralResource(context.Context, *tfprotov6.RenewEphemeralResourceRequest) (*tfprotov6.RenewEphemeralResourceResponse, error) {
	return nil, errUnsupported
}

func (unsupported) CloseEphemeralResource(context.Context, *tfprotov6.CloseEphemeralResourceRequest) (*tfprotov6.CloseEphemeralResourceResponse, error) {
	return nil, errUnsupported
}
