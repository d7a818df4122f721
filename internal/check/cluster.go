package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/server/admission"
	"github.com/morphcheck/morphcheck/internal/server/features"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// configureServer gives the server the settings of the cluster.
func (r *Run) configureServer() (err error) {
	if len(r.options.FeatureGates) > 0 {
		if r.server.Gates, err = features.Parse(strings.Join(r.options.FeatureGates, ",")); err == nil {
			err = r.server.Gates.Validate(minorOf(r.registry))
		}
		if err != nil {
			return fmt.Errorf("--feature-gates: %w", err)
		}
	}
	if r.options.Admission || r.options.PodSecurity != "" {
		if r.admission, err = r.newAdmission(); err != nil {
			return fmt.Errorf("--pod-security: %w", err)
		}
	}
	return nil
}

// minorOf returns 34 for Kubernetes 1.34.
func minorOf(registry *kinds.Registry) int {
	namespace, _ := registry.Lookup("v1", "Namespace") // every release has it
	return namespace.Kind().Minor
}

// admissionByRoot admits by what the base and all inputs hold. Where kustomize
// roots differ on such an object, as two clusters may, each root gets its own.
type admissionByRoot map[string]*admission.Controller

type rootKey struct{}

func withRoot(ctx context.Context, root string) context.Context {
	if root == "" {
		return ctx
	}
	return context.WithValue(ctx, rootKey{}, root)
}

func (a admissionByRoot) of(ctx context.Context) *admission.Controller {
	root, _ := ctx.Value(rootKey{}).(string)
	if a[root] == nil {
		root = ""
	}
	return a[root]
}

func (a admissionByRoot) Mutates() bool { return true }

func (a admissionByRoot) Mutate(ctx context.Context, found *findings.Collector, object, old *tree.Value, kind *kinds.Kind) (*tree.Value, bool) {
	return a.of(ctx).Mutate(ctx, found, object, old, kind)
}

func (a admissionByRoot) Admit(ctx context.Context, found *findings.Collector, object, old *tree.Value, kind *kinds.Kind) {
	a.of(ctx).Admit(ctx, found, object, old, kind)
}

// setting is an object that configures admission.
type setting struct {
	value *tree.Value
	root  string
}

func (r *Run) newAdmission() (admissionByRoot, error) {
	options := admission.Options{Registry: r.registry, Policies: r.options.Admission, PodSecurity: r.options.PodSecurity}
	shared, err := admission.New(options)
	if err != nil {
		return nil, err
	}
	settings := r.offer(shared)
	if len(shared.Wanted()) > 3 {
		settings = r.offer(shared)
	}
	last := map[objectKey]*tree.Value{}
	for _, s := range settings {
		last[namespacedKeyOf(s.value)] = s.value
	}
	controllers := admissionByRoot{"": shared}
	for _, s := range settings {
		if controllers[s.root] != nil || tree.Equal(s.value, last[namespacedKeyOf(s.value)]) {
			continue
		}
		controllers[s.root], _ = admission.New(options) // they were good a moment ago
		own := slices.DeleteFunc(slices.Clone(settings), func(other setting) bool { return other.root != s.root })
		for _, added := range slices.Concat(settings, own) {
			controllers[s.root].Add(added.value)
		}
	}
	return controllers, nil
}

// offer gives a controller what it wants of the base and then of the inputs, and returns that.
func (r *Run) offer(controller *admission.Controller) []setting {
	var taken []setting
	offer := func(value *tree.Value, root string) {
		if key := keyOf(value); slices.Contains(controller.Wanted(), schema.GroupKind{Group: key.group, Kind: key.kind}) {
			value = r.filters.withUnknowns(value)
			controller.Add(value)
			taken = append(taken, setting{value, root})
		}
	}
	if r.base != nil {
		for _, value := range r.base.all {
			offer(value, "")
		}
	}
	// A file that cannot be read fails when it is judged.
	_ = eachResource(r.files, func(_ *render.File, resource *render.Resource) {
		if !resource.IsPatch {
			offer(resource.Value, resource.Root)
		}
	})
	return taken
}

func namespacedKeyOf(value *tree.Value) objectKey {
	key := keyOf(value)
	key.namespace = value.Dig("metadata", "namespace").Text()
	return key
}
