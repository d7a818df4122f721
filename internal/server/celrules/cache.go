// Package celrules runs a CRD's x-kubernetes-validations with Kubernetes' own
// compiler, libraries and cost limits. The loop is ours because upstream's
// compiles every rule of a CRD up front, and rebuilds a map on each field access.
// It also compiles the expressions of admission policies and webhooks.
package celrules

import (
	"sync"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apimachinery/pkg/util/version"
	admission "k8s.io/apiserver/pkg/admission/plugin/cel"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/common"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/morphcheck/morphcheck/internal/kinds"
)

// Cache holds compiled rules by schema node. The zero Cache is ready, and is safe
// for concurrent use.
type Cache struct {
	compiled sync.Map // site to func() (*programs, error)

	conditionsOnce     sync.Once
	conditionsCompiler admission.Compiler
}

// baseEnvironment calls a function whose signature differs across the versions of
// k8s.io/apiserver that an importer may choose.
func baseEnvironment() *environment.EnvSet {
	release := environment.DefaultCompatibilityVersion()
	if withStrictCost, older := any(environment.MustBaseEnvSet).(func(*version.Version, bool) *environment.EnvSet); older {
		return withStrictCost(release, true)
	}
	return any(environment.MustBaseEnvSet).(func(*version.Version) *environment.EnvSet)(release)
}

// A site is a node with rules, and the node that gives self its type. The two
// differ for a rule inside allOf.
type site struct{ node, declared *kinds.Node }

type programs struct {
	self  *view
	rules []cel.CompilationResult
}

func (c *Cache) programs(at site) (*programs, error) {
	compile, found := c.compiled.Load(at)
	if !found {
		compile, _ = c.compiled.LoadOrStore(at, sync.OnceValues(at.compile))
	}
	return compile.(func() (*programs, error))()
}

func (s site) compile() (*programs, error) {
	self := newView(s.declared)
	declType := common.SchemaDeclType(self, false)
	if declType == nil {
		return &programs{}, nil // the server runs no rule on a value that CEL cannot see
	}
	var source structural.Structural
	for _, rule := range s.node.Rules {
		source.XValidations = append(source.XValidations,
			v1.ValidationRule{Rule: rule.Rule, MessageExpression: rule.MessageExpression, OptionalOldSelf: &rule.OptionalOldSelf})
	}
	rules, err := cel.Compile(&source, declType, celconfig.PerCallLimit, baseEnvironment(), cel.StoredExpressionsEnvLoader())
	return &programs{self, rules}, err
}
