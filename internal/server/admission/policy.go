package admission

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/google/cel-go/cel"
	upstream "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/server/celeval"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// policy is a mutating or a validating policy, which is compiled when it first matches.
type policy struct {
	name string
	spec *tree.Value

	once     sync.Once
	compiled *compiledPolicy
}

// binding puts a policy to work.
type binding struct {
	name   string
	spec   *tree.Value
	policy *policy
}

// String names a binding in a finding.
func (b *binding) String() string {
	return "policy " + tree.Quote(b.policy.name) + ", binding " + tree.Quote(b.name)
}

type bindings struct{ mutating, validating []*binding }

func (c *Controller) bind() bindings {
	return bindings{c.pair(mutatingPolicyKind, mutatingBindingKind), c.pair(policyKind, bindingKind)}
}

// pair gives the bindings their policies, in the order of the bindings' names. A server keeps to no order.
func (c *Controller) pair(policyKind, bindingKind groupKind) []*binding {
	policies := map[string]*policy{}
	for name, object := range c.objects[policyKind] {
		if spec := object.Get("spec"); spec.Get("matchConstraints").Get("resourceRules") != nil {
			policies[name.Name] = c.options.Cache.policy(name.Name, spec, c.options.Registry)
		}
	}
	var bindings []*binding
	for _, name := range sortedNames(c.objects[bindingKind]) {
		spec := c.objects[bindingKind][name].Get("spec")
		if p := policies[spec.Get("policyName").Text()]; p != nil {
			bindings = append(bindings, &binding{name.Name, spec, p})
		}
	}
	return bindings
}

func sortedNames(objects map[object.ID]*tree.Value) []object.ID {
	return slices.SortedFunc(maps.Keys(objects), object.ID.Compare)
}

// Cache holds each policy once for each Kubernetes release, however many clusters
// have it. The zero Cache is empty, and it is safe for concurrent use.
type Cache struct{ policies sync.Map }

func (c *Cache) policy(name string, spec *tree.Value, registry *kinds.Registry) *policy {
	type key struct {
		name, spec string
		minor      int
	}
	namespace, _ := registry.Lookup("v1", "Namespace") // every release has it
	found, _ := c.policies.LoadOrStore(key{name, string(spec.AppendIdentity(nil)), namespace.Kind().Minor}, &policy{name: name, spec: spec})
	return found.(*policy)
}

// failsClosed reports whether a request is refused when the policy cannot be evaluated.
func (p *policy) failsClosed() bool { return p.spec.Get("failurePolicy").Text() == "Fail" }

type compiledPolicy struct {
	conditions, variables, annotations []expression
	validations                        []validation
	mutations                          []patcher
	// source is the text of all its expressions.
	source string
}

type validation struct {
	expression
	message, reason   string
	messageExpression expression
}

// expression has no program if its text is unknown or absent.
type expression struct {
	name, text string
	types      []*cel.Type
	program    *celeval.Program
}

func (e expression) GetName() string          { return e.name }
func (e expression) GetExpression() string    { return e.text }
func (e expression) ReturnTypes() []*cel.Type { return e.types }

// compile returns nil for a policy that the server would not have stored, which is
// reported where it is written.
func (p *policy) compile(minor int) *compiledPolicy {
	p.once.Do(func() {
		if compiled, err := compilePolicy(p.spec, minor); err == nil {
			p.compiled = compiled
		}
	})
	return p.compiled
}

func compilePolicy(spec *tree.Value, minor int) (*compiledPolicy, error) {
	compiler, err := upstream.NewCompositedCompiler(celeval.Libraries(minor))
	if err != nil {
		return nil, err
	}
	declared := celeval.WithStrictCost(upstream.OptionalVariableDeclarations{HasParams: spec.Get("paramKind") != nil, HasAuthorizer: true})
	var compiled compiledPolicy
	compile := func(item *tree.Value, field string, isVariable bool) expression {
		e := expression{name: item.Get("name").Text(), text: item.Get(field).Text(), types: []*cel.Type{cel.AnyType}}
		compiled.source += e.text + "\n"
		var result upstream.CompilationResult
		switch {
		case e.text == "":
			return e
		case isVariable:
			result = compiler.CompileAndStoreVariable(e, declared, environment.NewExpressions)
		default:
			result = compiler.CompileCELExpression(e, declared, environment.NewExpressions)
		}
		if result.Error != nil {
			err = errors.Join(err, result.Error)
		}
		e.program = celeval.Tracked(result.Program)
		return e
	}
	for _, item := range spec.Get("variables").Items() {
		compiled.variables = append(compiled.variables, compile(item, "expression", true))
	}
	for _, item := range spec.Get("matchConditions").Items() {
		compiled.conditions = append(compiled.conditions, compile(item, "expression", false))
	}
	for _, item := range spec.Get("validations").Items() {
		compiled.validations = append(compiled.validations,
			validation{compile(item, "expression", false), item.Get("message").Text(), item.Get("reason").Text(), compile(item, "messageExpression", false)})
	}
	for _, item := range spec.Get("auditAnnotations").Items() {
		compiled.annotations = append(compiled.annotations, compile(item, "valueExpression", false))
	}
	declared.HasPatchTypes = true
	for _, item := range spec.Get("mutations").Items() {
		step := patcher{compile(item.Get("applyConfiguration"), "expression", false), applyConfiguration}
		if item.Get("patchType").Text() == "JSONPatch" {
			step = patcher{compile(item.Get("jsonPatch"), "expression", false), jsonPatch}
		}
		compiled.mutations = append(compiled.mutations, step)
	}
	if spec.Get("mutations").IsUnknown() {
		compiled.mutations = []patcher{{}}
	}
	if spec.Get("matchConditions").IsUnknown() {
		compiled.conditions = []expression{{}}
	}
	return &compiled, err
}
