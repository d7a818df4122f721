package terraform

import (
	"slices"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/terraform/manifests"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Root is a module that no other calls, with all that it calls, or else a plan.
// Its methods are safe for concurrent use.
type Root struct {
	// Dir is absolute.
	Dir string
	// Unit is the absolute folder of the Terragrunt unit that runs the module, if one does.
	Unit string
	// IsAnchored is set if Terraform is run in Dir: the module configures a provider, has no variable, or is a unit's.
	IsAnchored bool
	Resources  []*manifests.Resource

	objects   func() manifests.Objects
	addresses func() addresses
	moves     []config.Move
	forgotten []string
	// isPartial is set if a limit or a syntax error may hide some of its resources.
	isPartial bool

	withoutVariables, withoutDefaults, withoutOwnDefaults *Baseline
}

func newRoot(dir string, resources []*manifests.Resource) *Root {
	return &Root{Dir: dir, Resources: resources, objects: sync.OnceValue(func() manifests.Objects { return objectsOf(resources) }),
		addresses: sync.OnceValue(func() addresses { return addressesOf(resources) })}
}

func objectsOf(resources []*manifests.Resource) manifests.Objects {
	objects := manifests.Objects{}
	for _, resource := range resources {
		objects.Add(resource)
	}
	return objects
}

// Planned returns the root of a document if it is the output of "terraform show -json", and else nil.
func Planned(document *tree.Value) *Root {
	if !manifests.IsPlan(document) {
		return nil
	}
	return newRoot("", manifests.Planned(document))
}

// A Baseline is a root module evaluated again, on first use, with the values of some
// variables unknown. An error that it lacks rests on such a value.
type Baseline struct {
	// Condition says in a message when such an error holds.
	Condition string

	once     sync.Once
	evaluate func() []*manifests.Resource
	// cutShort is set if it met a limit, and so lacks errors for another reason.
	cutShort  bool
	byBlock   map[string][]*manifests.Resource
	byAddress map[string]*manifests.Resource
	objects   manifests.Objects
}

func newBaseline(condition string, evaluate func() []*manifests.Resource) *Baseline {
	return &Baseline{Condition: condition, evaluate: evaluate}
}

func (b *Baseline) load() {
	b.once.Do(func() {
		resources := b.evaluate()
		b.cutShort = slices.ContainsFunc(resources, func(r *manifests.Resource) bool { return r.PastLimit })
		b.byBlock, b.byAddress, b.objects = map[string][]*manifests.Resource{}, map[string]*manifests.Resource{}, objectsOf(resources)
		for _, resource := range resources {
			b.byBlock[resource.Block], b.byAddress[resource.Address] = append(b.byBlock[resource.Block], resource), resource
		}
	})
}

// Block returns the instances of a block. It returns false if a limit has kept it from knowing them.
func (b *Baseline) Block(address string) ([]*manifests.Resource, bool) {
	b.load()
	resources := b.byBlock[address]
	return resources, !b.cutShort || len(resources) > 0 && !resources[len(resources)-1].PastLimit
}

// BaselineOf returns nil if a resource can rest on no value that may be a placeholder. A
// default is often a placeholder, and so is any value for a block that is switched off.
func (r *Root) BaselineOf(resource *manifests.Resource) *Baseline {
	switch {
	case resource.Unavoidable:
		return nil
	case resource.Absent:
		return r.withoutVariables
	}
	return r.withoutDefaults
}

// Duplicate reports a resource whose object an earlier one makes too, or returns nil. That
// is only a warning where other values of the root module's variables would part the two.
func (r *Root) Duplicate(resource *manifests.Resource, scope kinds.Scope) *diag.Diagnostic {
	found, baseline := r.objects().Duplicate(resource, scope), r.withoutOwnDefaults
	if found == nil || found.Severity != diag.Error || baseline == nil {
		return found
	}
	baseline.load()
	if same := baseline.byAddress[resource.Address]; same != nil {
		if again := baseline.objects.Duplicate(same, scope); again != nil && again.Severity == diag.Error {
			return found
		}
	}
	if !baseline.cutShort {
		found.Severity, found.Message = diag.Warning, found.Message+" ("+baseline.Condition+")"
	}
	return found
}
