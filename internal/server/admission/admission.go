// Package admission has the server's stages that a cluster's own objects configure.
// MutatingAdmissionPolicy changes a request before it is validated. Pod Security and
// ValidatingAdmissionPolicy come last.
//
// A Controller is first given the objects that configure it, which are Namespaces,
// policies, bindings and parameters. After that it only reads, and is safe for
// concurrent use. Where an answer hangs on something unknown, such as the user who
// sends a request, there is no error.
package admission

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	psa "k8s.io/pod-security-admission/api"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

const policyGroup = "admissionregistration.k8s.io"

// Options choose what is checked.
type Options struct {
	// Registry gives parameters their scope and their defaults.
	Registry *kinds.Registry
	// Policies turns the mutating and validating policies on. Pod Security always is.
	Policies bool
	// PodSecurity is the level of a namespace that names none. It may be empty.
	PodSecurity string
	// Cache lets controllers share the policies that they have compiled. It may be nil.
	Cache *Cache
}

// Controller admits objects.
type Controller struct {
	options      Options
	defaultLevel psa.Level
	// objects holds what was added, as it is stored.
	objects map[groupKind]map[object.ID]*tree.Value
	// parameterKinds holds the kinds that policies take parameters from.
	parameterKinds map[groupKind]bool
	bindings       func() bindings
}

type groupKind struct{ group, kind string }

// id names an object of the kind. The namespace is empty for a cluster-scoped one.
func (k groupKind) id(namespace, name string) object.ID {
	return object.ID{Group: k.group, Kind: k.kind, Namespace: namespace, Name: name}
}

var (
	namespaceKind = groupKind{"", "Namespace"}
	policyKind    = groupKind{policyGroup, "ValidatingAdmissionPolicy"}
	bindingKind   = groupKind{policyGroup, "ValidatingAdmissionPolicyBinding"}

	mutatingPolicyKind  = groupKind{policyGroup, "MutatingAdmissionPolicy"}
	mutatingBindingKind = groupKind{policyGroup, "MutatingAdmissionPolicyBinding"}
)

// kindNamedBy reads an apiVersion and a kind, of a resource or of a reference to one.
func kindNamedBy(v *tree.Value) groupKind {
	group, _ := kinds.SplitAPIVersion(v.Get("apiVersion").Text())
	return groupKind{group, v.Get("kind").Text()}
}

// New returns a Controller that holds no object yet.
func New(options Options) (*Controller, error) {
	level, err := psa.ParseLevel(cmp.Or(options.PodSecurity, string(psa.LevelPrivileged)))
	if err != nil {
		return nil, fmt.Errorf("%q is no Pod Security level: choose privileged, baseline or restricted", options.PodSecurity)
	}
	options.Cache = cmp.Or(options.Cache, new(Cache))
	c := &Controller{options: options, defaultLevel: level, objects: map[groupKind]map[object.ID]*tree.Value{}, parameterKinds: map[groupKind]bool{}}
	c.bindings = sync.OnceValue(c.bind)
	return c, nil
}

// Wanted returns the kinds that configure admission, as far as is known yet. A policy
// that is added may name one more, for its parameters.
func (c *Controller) Wanted() []schema.GroupKind {
	wanted := []groupKind{namespaceKind}
	if c.options.Policies {
		wanted = slices.AppendSeq(append(wanted, policyKind, bindingKind, mutatingPolicyKind, mutatingBindingKind), maps.Keys(c.parameterKinds))
	}
	all := make([]schema.GroupKind, len(wanted))
	for i, key := range wanted {
		all[i] = schema.GroupKind{Group: key.group, Kind: key.kind}
	}
	return all
}

// With returns a Controller that also has these objects, in place of any of their names.
func (c *Controller) With(objects []*tree.Value) *Controller {
	other := &Controller{options: c.options, defaultLevel: c.defaultLevel, objects: maps.Clone(c.objects), parameterKinds: maps.Clone(c.parameterKinds)}
	other.bindings = sync.OnceValue(other.bind)
	for key, ofKind := range other.objects {
		other.objects[key] = maps.Clone(ofKind)
	}
	for _, added := range objects {
		other.Add(added)
	}
	return other
}

// Add takes an object that the Controller wants, in place of an earlier one of its name.
func (c *Controller) Add(manifest *tree.Value) {
	key, scope := kindNamedBy(manifest), kinds.UnknownScope
	manifest = source.Conceal(manifest)
	if handle, err := c.options.Registry.For(manifest); err == nil {
		kind := handle.Kind()
		manifest, scope = stored.Object(conform.Lenient(manifest, kind.Root), kind), kind.Scope
	} else if key.group == policyGroup {
		return // this release does not serve it
	}
	if c.objects[key] == nil {
		c.objects[key] = map[object.ID]*tree.Value{}
	}
	id, _ := object.IDOf(manifest, scope)
	c.objects[key][id] = manifest
	if parameters := manifest.Dig("spec", "paramKind"); (key == policyKind || key == mutatingPolicyKind) && parameters != nil {
		c.parameterKinds[kindNamedBy(parameters)] = true
	}
}

// Admit reports what admission has against an object, as it would be stored. Old is nil for a create.
func (c *Controller) Admit(ctx context.Context, found *findings.Collector, object, old *tree.Value, kind *kinds.Kind) {
	r := c.newRequest(object, old, kind)
	c.checkPodSecurity(found, r)
	if isExempt(kind) {
		return
	}
	for _, b := range c.bindings().validating {
		c.enforce(ctx, found, b, r)
	}
}

// isExempt reports whether the server keeps a kind from policies, so that none can lock everyone out.
func isExempt(kind *kinds.Kind) bool {
	switch kind.Group {
	case policyGroup:
		return kind.Kind != "ValidatingWebhookConfiguration" && kind.Kind != "MutatingWebhookConfiguration"
	case "authentication.k8s.io", "authorization.k8s.io":
		return true
	}
	return false
}
