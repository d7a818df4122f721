package crdcheck

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	celgo "github.com/google/cel-go/cel"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/morphcheck/morphcheck/internal/server/celeval"
)

const (
	rulesKey = "x-kubernetes-validations"

	// Upstream's problems of cost are known only by these words.
	ruleCost    = "estimated rule cost exceeds"
	messageCost = "estimated messageExpression cost exceeds"
	totalCost   = "cost total"

	boundSizes = "set maxItems, maxProperties and maxLength"
)

// forRelease corrects upstream's problems, which it found with the CEL libraries of the
// release that it was built for, to those of a server of release 1.minor. Such a server
// takes new rules with the libraries of the release before its own.
//
// Libraries only grow, and estimates only fall. So the rules are compiled again for an
// older release, and for a newer one only if one of them failed.
func forRelease(problems field.ErrorList, crd, stored *apiextensions.CustomResourceDefinition, minor int) field.ErrorList {
	linked := int(environment.DefaultCompatibilityVersion().Minor()) + 1 //nolint:gosec // a small number
	hasFailed := false
	for _, problem := range problems {
		if strings.Contains(problem.Field, "."+rulesKey+"[") {
			hasFailed = true
		} else if strings.Contains(problem.Field, "openAPIV3Schema") && problem.Type != field.ErrorTypeForbidden {
			return problems // the types of a wrong schema cannot be relied on
		}
	}
	if minor == linked || minor > linked && !hasFailed {
		return problems
	}
	known, totals := storedRules(stored), map[string]float64{}
	eachSchema(crd, func(s schemaAt) {
		if len(s.schema.XValidations) == 0 {
			return
		}
		for i, result := range s.compile(minor, known) {
			rule := s.path.Child(rulesKey).Index(i)
			if result.Error == nil {
				totals[s.root] += s.costOf(result) + float64(result.MessageExpressionMaxCost)
			}
			if minor > linked && result.Error == nil && result.MessageExpressionError == nil {
				problems = withoutCompilerErrors(problems, rule, s, result)
			} else if result.Error != nil {
				problems = append(problems, field.Invalid(rule.Child("rule"), nil, result.Error.Detail))
			} else if result.MessageExpressionError != nil {
				problems = append(problems, field.Invalid(rule.Child("messageExpression"), nil, result.MessageExpressionError.Detail))
			}
		}
	})
	if minor > linked {
		return withTotalCosts(problems, totals, stored == nil)
	}
	return problems
}

// withTotalCosts puts our totals for each version's schema in the place of upstream's. An update
// gets no new problem, since the server spares the schemas that it leaves as they are.
func withTotalCosts(problems field.ErrorList, totals map[string]float64, isNew bool) field.ErrorList {
	for _, root := range slices.Sorted(maps.Keys(totals)) {
		isOfTotal := func(p *field.Error) bool {
			return strings.HasPrefix(p.Field, root) && strings.Contains(p.Detail, totalCost)
		}
		switch total := totals[root]; {
		case total <= validation.StaticEstimatedCRDCostLimit:
			problems = slices.DeleteFunc(problems, isOfTotal)
		case isNew && !slices.ContainsFunc(problems, isOfTotal):
			problems = append(problems, &field.Error{Type: field.ErrorTypeForbidden, Field: root, Detail: fmt.Sprintf(
				"has an estimated %s of %.0f, over the limit of %d: %s", totalCost, total, validation.StaticEstimatedCRDCostLimit, boundSizes)})
		}
	}
	return problems
}

// costOf is the estimated cost of a rule on all the values that it can run on.
func (s schemaAt) costOf(result cel.CompilationResult) float64 {
	values := result.MaxCardinality
	if s.context.MaxCardinality != nil {
		values = *s.context.MaxCardinality
	}
	return float64(result.MaxCost) * float64(values)
}

// withoutCompilerErrors takes back the problems of a rule that compiles after all, or costs
// less, and adds those that upstream looks for only in a compiled one.
func withoutCompilerErrors(problems field.ErrorList, rule *field.Path, s schemaAt, result cel.CompilationResult) field.ErrorList {
	problems = slices.DeleteFunc(problems, func(p *field.Error) bool {
		return strings.HasPrefix(p.Field, rule.String()+".") &&
			(strings.HasPrefix(p.Detail, ruleCost) && s.costOf(result) <= validation.StaticEstimatedCostLimit ||
				strings.HasPrefix(p.Detail, messageCost) && result.MessageExpressionMaxCost <= validation.StaticEstimatedCostLimit)
	})
	count := len(problems)
	problems = slices.DeleteFunc(problems, func(p *field.Error) bool {
		name, isOfRule := strings.CutPrefix(p.Field, rule.String()+".")
		_, showsWholeRule := p.BadValue.(apiextensions.ValidationRule) // as only the compiler's errors do
		return isOfRule && (showsWholeRule || name == "optionalOldSelf" && result.UsesOldSelf)
	})
	if len(problems) == count {
		return problems
	}
	if cost := s.costOf(result); cost > validation.StaticEstimatedCostLimit {
		problems = append(problems, field.Forbidden(rule.Child("rule"), fmt.Sprintf(
			"%s the limit of %d, at %.0f: %s", ruleCost, validation.StaticEstimatedCostLimit, cost, boundSizes)))
	}
	if result.UsesOldSelf && s.inUnkeyedList {
		problems = append(problems, field.Forbidden(rule.Child("rule"), "cannot use oldSelf inside a list whose type is not map"))
	}
	return problems
}

func (s schemaAt) compile(minor int, known cel.EnvLoader) []cel.CompilationResult {
	// Upstream has reported whatever fails here.
	types, err := s.context.TypeInfo()
	if err != nil || types == nil {
		return nil
	}
	if minor >= boundedNamesSince {
		boundNames(s.schema, types.DeclType, s.path.String() == s.root)
	}
	results, _ := cel.Compile(types.Schema, types.DeclType, celconfig.PerCallLimit, celeval.Libraries(minor-1), known)
	return results
}

// expressionSet holds the expressions of the stored CRD, which may use any library.
type expressionSet map[string]bool

func storedRules(crd *apiextensions.CustomResourceDefinition) expressionSet {
	known := expressionSet{}
	eachSchema(crd, func(s schemaAt) {
		for _, rule := range s.schema.XValidations {
			known[rule.Rule], known[rule.MessageExpression] = true, true
		}
	})
	return known
}

func (e expressionSet) RuleEnv(libraries *environment.EnvSet, expression string) *celgo.Env {
	if e[expression] {
		return libraries.StoredExpressionsEnv()
	}
	return libraries.NewExpressionsEnv()
}

func (e expressionSet) MessageExpressionEnv(libraries *environment.EnvSet, expression string) *celgo.Env {
	return e.RuleEnv(libraries, expression)
}

// schemaAt is a node of a CRD's schema, under the path that upstream gives it.
type schemaAt struct {
	schema        *apiextensions.JSONSchemaProps
	path          *field.Path
	context       *validation.CELSchemaContext
	inUnkeyedList bool
	// root is the path of the version's whole schema.
	root string
}

// eachSchema visits the nodes that can have rules. The CRD may be nil.
func eachSchema(crd *apiextensions.CustomResourceDefinition, visit func(schemaAt)) {
	if crd == nil {
		return
	}
	root := func(holder *apiextensions.CustomResourceValidation, path *field.Path) {
		if holder != nil && holder.OpenAPIV3Schema != nil {
			path = path.Child("openAPIV3Schema")
			schemaAt{holder.OpenAPIV3Schema, path, validation.RootCELContext(holder.OpenAPIV3Schema), false, path.String()}.walk(visit)
		}
	}
	root(crd.Spec.Validation, field.NewPath("spec", "validation"))
	for i, version := range crd.Spec.Versions {
		root(version.Schema, field.NewPath("spec", "versions").Index(i).Child("schema"))
	}
}

func (s schemaAt) walk(visit func(schemaAt)) {
	visit(s)
	for name, property := range s.schema.Properties {
		schemaAt{&property, s.path.Child("properties").Key(name), s.context.ChildPropertyContext(&property, name), s.inUnkeyedList, s.root}.walk(visit)
	}
	if values := s.schema.AdditionalProperties; values != nil && values.Schema != nil {
		schemaAt{values.Schema, s.path.Child("additionalProperties"), s.context.ChildAdditionalPropertiesContext(values.Schema), s.inUnkeyedList, s.root}.walk(visit)
	}
	if items := s.schema.Items; items != nil && items.Schema != nil {
		isKeyed := s.schema.XListType != nil && *s.schema.XListType == "map"
		schemaAt{items.Schema, s.path.Child("items"), s.context.ChildItemsContext(items.Schema), s.inUnkeyedList || !isKeyed, s.root}.walk(visit)
	}
}
