// Package celrules runs a CRD's x-kubernetes-validations with Kubernetes' own
// libraries, types and cost limits. The loop is ours because upstream's compiles
// every rule of a CRD up front, and knows no unknown values.
package celrules

import (
	"errors"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/common"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/celeval"
)

// The variables of a rule.
const (
	self    = "self"
	oldSelf = "oldSelf"
)

// Cache holds compiled rules by schema node. The zero Cache is ready, and is safe
// for concurrent use.
type Cache struct {
	compiled sync.Map // site to func() *compiledSite
}

// A site is a node with rules, and the node that gives self its type. The two
// differ for a rule inside allOf.
type site struct {
	node, declared *kinds.Node
	minor          int
}

type compiledSite struct {
	schema common.Schema
	rules  []compiledRule
}

type compiledRule struct {
	kinds.Rule
	err         error
	program     *celeval.Program
	usesOldSelf bool
	// message returns nil if there is no messageExpression that compiles.
	message func() *celeval.Program
}

func (c *Cache) site(at site) *compiledSite {
	compile, found := c.compiled.Load(at)
	if !found {
		compile, _ = c.compiled.LoadOrStore(at, sync.OnceValue(at.compile))
	}
	return compile.(func() *compiledSite)()
}

func (s site) compile() *compiledSite {
	compiled := &compiledSite{schema: celeval.SchemaOf(s.declared)}
	selfType := common.SchemaDeclType(compiled.schema, false)
	if selfType == nil {
		return compiled // the server runs no rule on a value that CEL cannot see
	}
	selfType = selfType.MaybeAssignTypeName("selfType")
	environments := map[bool]func() (*cel.Env, error){
		false: sync.OnceValues(func() (*cel.Env, error) { return s.environment(selfType, selfType.CelType()) }),
		true:  sync.OnceValues(func() (*cel.Env, error) { return s.environment(selfType, cel.OptionalType(selfType.CelType())) }),
	}
	for _, rule := range s.node.Rules {
		if strings.TrimSpace(rule.Rule) != "" {
			compiled.rules = append(compiled.rules, s.compileRule(rule, environments[rule.OptionalOldSelf]))
		}
	}
	return compiled
}

func (s site) environment(selfType *apiservercel.DeclType, oldSelfType *cel.Type) (*cel.Env, error) {
	base, provider := celeval.Libraries(s.minor).NewExpressionsEnv(), apiservercel.NewDeclTypeProvider(selfType)
	provider.SetRecognizeKeywordAsFieldName(true)
	options, err := provider.EnvOptions(base.CELTypeProvider())
	if err != nil {
		return nil, err
	}
	return base.Extend(append(options, cel.Variable(self, selfType.CelType()), cel.Variable(oldSelf, oldSelfType))...)
}

func (s site) compileRule(rule kinds.Rule, environment func() (*cel.Env, error)) compiledRule {
	compiled := compiledRule{Rule: rule}
	env, err := environment()
	if err != nil {
		compiled.err = err
		return compiled
	}
	checked, issues := env.Compile(rule.Rule)
	switch {
	case issues != nil:
		compiled.err = errors.New("compilation failed: " + issues.String())
		return compiled
	case !checked.OutputType().IsExactType(cel.BoolType):
		compiled.err = errors.New("it must evaluate to a boolean")
		return compiled
	}
	for _, reference := range checked.NativeRep().ReferenceMap() {
		compiled.usesOldSelf = compiled.usesOldSelf || reference.Name == oldSelf
	}
	compiled.program = celeval.NewProgram(env, checked, s.minor)
	compiled.message = sync.OnceValue(func() *celeval.Program {
		if rule.MessageExpression == "" {
			return nil
		}
		if checked, issues := env.Compile(rule.MessageExpression); issues == nil {
			return celeval.NewProgram(env, checked, s.minor)
		}
		return nil
	})
	return compiled
}
