// Package admission is the server's last stage: Pod Security, and
// ValidatingAdmissionPolicy with its bindings.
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
	"sync"

	psa "k8s.io/pod-security-admission/api"

	"github.com/morphcheck/morphcheck/internal/kinds"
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
	// Policies turns ValidatingAdmissionPolicy on. Pod Security always is.
	Policies bool
	// PodSecurity is the level of a namespace that names none. It may be empty.
	PodSecurity string
}

// Controller admits objects.
type Controller struct {
	options      Options
	defaultLevel psa.Level
	// objects holds what was added, as it is stored.
	objects map[groupKind]map[objectName]*tree.Value
	// parameterKinds holds the kinds that policies take parameters from.
	parameterKinds map[groupKind]bool
	bindings       func() []*binding
}

type groupKind struct{ group, kind string }

type objectName struct{ namespace, name string }

var (
	namespaceKind = groupKind{"", "Namespace"}
	policyKind    = groupKind{policyGroup, "ValidatingAdmissionPolicy"}
	bindingKind   = groupKind{policyGroup, "ValidatingAdmissionPolicyBinding"}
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
	c := &Controller{options: options, defaultLevel: level, objects: map[groupKind]map[objectName]*tree.Value{}, parameterKinds: map[groupKind]bool{}}
	c.bindings = sync.OnceValue(c.bind)
	return c, nil
}

// Wants reports whether objects of a kind configure admission, as far as is known yet.
func (c *Controller) Wants(apiVersion, kind string) bool {
	group, _ := kinds.SplitAPIVersion(apiVersion)
	key := groupKind{group, kind}
	return key == namespaceKind || c.options.Policies && (key == policyKind || key == bindingKind || c.parameterKinds[key])
}

// HasParameters reports whether a policy has made Wants true of more kinds, so that
// the objects must be offered once more.
func (c *Controller) HasParameters() bool { return len(c.parameterKinds) > 0 }

// Add takes an object that the Controller wants, in place of an earlier one of its name.
func (c *Controller) Add(object *tree.Value) {
	key, metadata := kindNamedBy(object), object.Get("metadata")
	name := objectName{cmp.Or(metadata.Get("namespace").Text(), stored.DefaultNamespace), metadata.Get("name").Text()}
	object = source.Conceal(object)
	if handle, err := c.options.Registry.For(object); err == nil {
		kind := handle.Kind()
		if object = stored.Object(conform.Lenient(object, kind.Root), kind); kind.Scope == kinds.ClusterScoped {
			name.namespace = ""
		}
	}
	if c.objects[key] == nil {
		c.objects[key] = map[objectName]*tree.Value{}
	}
	c.objects[key][name] = object
	if parameters := object.Dig("spec", "paramKind"); key == policyKind && parameters != nil {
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
	for _, b := range c.bindings() {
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
