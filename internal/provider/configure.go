package provider

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"k8s.io/client-go/rest"

	"github.com/morphcheck/morphcheck/internal/provider/kube"
	"github.com/morphcheck/morphcheck/openapi"
	"github.com/morphcheck/morphcheck/plan"
	"github.com/morphcheck/morphcheck/schema"
)

// run is what the provider knows during one plan or one apply.
type run struct {
	client  *kube.Client
	schemas *schema.Registry
	// schemasUnknown is set while crds or kubernetes_version is not known.
	schemasUnknown bool
	// version is kubernetes_version.
	version string
	// published holds, by apiVersion, a func() (*schema.Registry, error) for the cluster's own schemas.
	published      sync.Map
	releaseOnce    sync.Once
	clusterRelease *schema.Registry
	hasRead        atomic.Bool
	ledger         ledger
	addresses      addresses
	// clusterUnknown is set while a connection setting is not known.
	clusterUnknown bool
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
		retry, err := time.ParseDuration(cmp.Or(settings.text("retry_for"), "1m"))
		if err != nil || retry < 0 {
			return onArgument("retry_for", "is %q, but must be a duration like 30s or 5m", settings.text("retry_for"))
		}
		s.run = &run{
			client:         kube.New(func() (*rest.Config, error) { return connection(settings) }, kube.Limits{Request: s.limits.request, Retry: retry}),
			schemasUnknown: !settings.known("crds", "kubernetes_version"), version: settings.text("kubernetes_version"),
			clusterUnknown: !isConnectionKnown(settings),
		}
		sources := []openapi.Source{openapi.Kubernetes(s.version)}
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

// planner waits up to patience for the cluster to publish a kind's schema.
func (s *server) planner(ctx context.Context, patience time.Duration) plan.Planner {
	return plan.Planner{
		Schemas: s.schemas, Validator: s.validator, NothingRead: !s.hasRead.Load(),
		ClusterRelease: func() *schema.Registry { return s.release(ctx) },
		Serves:         func(apiVersion, kind string) bool { return s.client.Serves(ctx, apiVersion, kind) },
		Cluster: func(apiVersion, kind string) (*schema.Schema, error) {
			return s.publishedSchema(ctx, apiVersion, kind, patience)
		},
	}
}

// publishedSchema returns nil if the cluster has not published the kind after patience.
func (r *run) publishedSchema(ctx context.Context, apiVersion, kind string, patience time.Duration) (found *schema.Schema, err error) {
	start := time.Now()
	err = kube.Poll(ctx, func() (string, error) {
		load, _ := r.published.LoadOrStore(apiVersion, sync.OnceValues(func() (*schema.Registry, error) {
			path, document, err := r.client.OpenAPI(ctx, apiVersion)
			if err != nil {
				return nil, err
			}
			return openapi.Load(openapi.Kubernetes(r.version), openapi.Bytes(path, document))
		}))
		registry, err := load.(func() (*schema.Registry, error))()
		if err == nil {
			if found, _ = registry.Lookup(apiVersion, kind); found != nil || time.Since(start) >= patience {
				return "", nil
			}
		}
		r.published.Delete(apiVersion)
		if err != nil {
			return "", err
		}
		return "the cluster has not published the kind's schema", nil
	})
	return found, err
}

// release returns the built-in kinds of the embedded release that is nearest to the cluster's.
// It asks once, and returns nil if kubernetes_version is set or the cluster does not answer.
func (s *server) release(ctx context.Context) *schema.Registry {
	s.releaseOnce.Do(func() {
		if s.version != "" {
			return
		}
		ctx, cancel := context.WithTimeout(kube.IfReachable(ctx), s.limits.release)
		defer cancel()
		minor, err := s.client.Minor(ctx)
		if err != nil {
			return
		}
		releases := openapi.Releases()
		nearest := releases[0]
		for ; minor > 0 && nearest == releases[0]; minor-- {
			if name := fmt.Sprint("1.", minor); slices.Contains(releases, name) {
				nearest = name
			}
		}
		s.clusterRelease, _ = openapi.Load(openapi.Kubernetes(nearest)) // an embedded release always loads
	})
	return s.clusterRelease
}
