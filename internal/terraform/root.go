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

	withoutVariables, withoutDefaults, withoutOwnDefaults *Reevaluation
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

// A Reevaluation is a root module evaluated again, on first use, with the values of some
// variables unknown. An error that it lacks rests on such a value.
type Reevaluation struct {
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

func newReevaluation(condition string, evaluate func() []*manifests.Resource) *Reevaluation {
	return &Reevaluation{Condition: condition, evaluate: evaluate}
}

func (e *Reevaluation) load() {
	e.once.Do(func() {
		resources := e.evaluate()
		e.cutShort = slices.ContainsFunc(resources, func(r *manifests.Resource) bool { return r.PastLimit })
		e.byBlock, e.byAddress, e.objects = map[string][]*manifests.Resource{}, map[string]*manifests.Resource{}, objectsOf(resources)
		for _, resource := range resources {
			e.byBlock[resource.Block], e.byAddress[resource.Address] = append(e.byBlock[resource.Block], resource), resource
		}
	})
}

// Block returns the instances of a block. It returns false if a limit has kept it from knowing them.
func (e *Reevaluation) Block(address string) ([]*manifests.Resource, bool) {
	e.load()
	resources := e.byBlock[address]
	return resources, !e.cutShort || len(resources) > 0 && !resources[len(resources)-1].PastLimit
}

// ReevaluationFor returns nil if a resource can rest on no value that may be a placeholder. A
// default is often a placeholder, and so is any value for a block that is switched off.
func (r *Root) ReevaluationFor(resource *manifests.Resource) *Reevaluation {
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
	found, reevaluation := r.objects().Duplicate(resource, scope), r.withoutOwnDefaults
	if found == nil || found.Severity != diag.Error || reevaluation == nil {
		return found
	}
	reevaluation.load()
	if same := reevaluation.byAddress[resource.Address]; same != nil {
		if again := reevaluation.objects.Duplicate(same, scope); again != nil && again.Severity == diag.Error {
			return found
		}
	}
	if !reevaluation.cutShort {
		found.Severity, found.Message = diag.Warning, found.Message+" ("+reevaluation.Condition+")"
	}
	return found
}
