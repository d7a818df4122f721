// Package provider is terraform-provider-morph. It speaks Terraform's protocol for a
// table of resources, data sources, ephemeral resources and functions, asks package plan for every
// decision, and carries it out through package kube.
package provider

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/morphcheck/morphcheck/plan"
	"github.com/morphcheck/morphcheck/validate"
)

type server struct {
	unsupported
	resources   map[string]*resourceType
	dataSources map[string]*dataSource
	ephemerals  map[string]*dataSource
	validator   plan.Validator
	limits      limits
	// run is set by ConfigureProvider, before any call that reads it.
	*run
}

// limits bound the waits that no setting does.
type limits struct {
	request time.Duration
	// dependency is how long a write waits for its kind or namespace to appear.
	dependency time.Duration
	// publication is how long a server may take to put a changed CRD into effect.
	publication time.Duration
	// vacancy is how long a create waits for this apply to delete the object that has its name,
	// and a CRD's delete for those of its objects.
	vacancy time.Duration
	// release is how long a plan waits to learn the cluster's release.
	release time.Duration
}

// New returns a provider that is not configured yet.
func New() tfprotov6.ProviderServer {
	return &server{
		resources: map[string]*resourceType{
			"morph_manifest": newResourceType(manifestSchema(), false),
			"morph_patch":    newResourceType(patchSchema(), true),
		},
		dataSources: map[string]*dataSource{
			"morph_object":  {objectSchema("Reads one object, typed by its kind's schema."), (*reading).object},
			"morph_objects": {objectsSchema(), (*reading).objects},
		},
		ephemerals: map[string]*dataSource{
			"morph_object": {objectSchema("Reads one object, such as a Secret for manifest_wo or for another provider, and keeps it out of the plan and the state."), (*reading).object},
		},
		validator: validate.New(),
		limits:    limits{request: time.Minute, dependency: time.Minute, publication: 5 * time.Second, vacancy: 30 * time.Second, release: 10 * time.Second},
	}
}

func capabilities() *tfprotov6.ServerCapabilities {
	return &tfprotov6.ServerCapabilities{GetProviderSchemaOptional: true, MoveResourceState: true, PlanDestroy: true}
}

func (s *server) GetMetadata(context.Context, *tfprotov6.GetMetadataRequest) (*tfprotov6.GetMetadataResponse, error) {
	resp := &tfprotov6.GetMetadataResponse{ServerCapabilities: capabilities()}
	for _, name := range slices.Sorted(maps.Keys(s.resources)) {
		resp.Resources = append(resp.Resources, tfprotov6.ResourceMetadata{TypeName: name})
	}
	for _, name := range slices.Sorted(maps.Keys(s.dataSources)) {
		resp.DataSources = append(resp.DataSources, tfprotov6.DataSourceMetadata{TypeName: name})
	}
	for _, name := range slices.Sorted(maps.Keys(s.ephemerals)) {
		resp.EphemeralResources = append(resp.EphemeralResources, tfprotov6.EphemeralResourceMetadata{TypeName: name})
	}
	for _, name := range slices.Sorted(maps.Keys(functions())) {
		resp.Functions = append(resp.Functions, tfprotov6.FunctionMetadata{Name: name})
	}
	return resp, nil
}

func (s *server) GetProviderSchema(context.Context, *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
	resp := &tfprotov6.GetProviderSchemaResponse{ServerCapabilities: capabilities(), Provider: providerSchema(), Functions: functionSignatures(),
		ResourceSchemas: map[string]*tfprotov6.Schema{}, DataSourceSchemas: map[string]*tfprotov6.Schema{}, EphemeralResourceSchemas: map[string]*tfprotov6.Schema{}}
	for name, t := range s.resources {
		resp.ResourceSchemas[name] = t.schema
	}
	for name, source := range s.dataSources {
		resp.DataSourceSchemas[name] = source.schema
	}
	for name, source := range s.ephemerals {
		resp.EphemeralResourceSchemas[name] = source.schema
	}
	return resp, nil
}

// StopProvider has nothing to do: tf6server cancels the context of each call.
func (s *server) StopProvider(context.Context, *tfprotov6.StopProviderRequest) (*tfprotov6.StopProviderResponse, error) {
	return &tfprotov6.StopProviderResponse{}, nil
}

// unsupported answers for what this provider does not declare.
type unsupported struct{}

var errUnsupported = errors.New("the provider has no such resource, data source or function")

func (unsupported) GetResourceIdentitySchemas(context.Context, *tfprotov6.GetResourceIdentitySchemasRequest) (*tfprotov6.GetResourceIdentitySchemasResponse, error) {
	return &tfprotov6.GetResourceIdentitySchemasResponse{}, nil
}

func (unsupported) UpgradeResourceIdentity(context.Context, *tfprotov6.UpgradeResourceIdentityRequest) (*tfprotov6.UpgradeResourceIdentityResponse, error) {
	return nil, errUnsupported
}
