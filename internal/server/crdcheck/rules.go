package crdcheck

import (
	"fmt"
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

const rulesKey = "x-kubernetes-validations"

// forRelease corrects upstream's problems, which it found with the CEL libraries of the
// release that it was built for, to those of a server of release 1.minor. Such a server
// takes new rules with the libraries of the release before its own.
//
// Libraries only grow. So for an older release every rule is compiled again, and for a
// newer one only those that failed.
func forRelease(problems field.ErrorList, crd, stored *apiextensions.CustomResourceDefinition, minor int) field.ErrorList {
	linked := int(environment.DefaultCompatibilityVersion().Minor()) + 1 //nolint:gosec // a small number
	failed := map[string]bool{}
	for _, problem := range problems {
		if rule, _, isOfRule := strings.Cut(problem.Field, "."+rulesKey+"["); isOfRule {
			failed[rule] = true
		} else if strings.Contains(problem.Field, "openAPIV3Schema") && problem.Type != field.ErrorTypeForbidden {
			return problems // the types of a wrong schema cannot be relied on
		}
	}
	if minor == linked || minor > linked && len(failed) == 0 {
		return problems
	}
	known := storedRules(stored)
	eachSchema(crd, func(s schemaAt) {
		if len(s.schema.XValidations) == 0 || minor > linked && !failed[s.path.String()] {
			return
		}
		for i, result := range s.compile(celeval.Libraries(minor-1), known) {
			rule := s.path.Child(rulesKey).Index(i)
			if minor > linked && result.Error == nil && result.MessageExpressionError == nil {
				problems = withoutCompilerErrors(problems, rule, s, result)
			} else if result.Error != nil {
				problems = append(problems, field.Invalid(rule.Child("rule"), nil, result.Error.Detail))
			} else if result.MessageExpressionError != nil {
				problems = append(problems, field.Invalid(rule.Child("messageExpression"), nil, result.MessageExpressionError.Detail))
			}
		}
	})
	return problems
}

// withoutCompilerErrors takes back the problems of a rule that compiles after all, and adds
// those that upstream looks for only in a compiled one.
func withoutCompilerErrors(problems field.ErrorList, rule *field.Path, s schemaAt, result cel.CompilationResult) field.ErrorList {
	count := len(problems)
	problems = slices.DeleteFunc(problems, func(p *field.Error) bool {
		name, isOfRule := strings.CutPrefix(p.Field, rule.String()+".")
		_, showsWholeRule := p.BadValue.(apiextensions.ValidationRule) // as only the compiler's errors do
		return isOfRule && (showsWholeRule || name == "optionalOldSelf" && result.UsesOldSelf)
	})
	if len(problems) == count {
		return problems
	}
	values := result.MaxCardinality
	if s.context.MaxCardinality != nil {
		values = *s.context.MaxCardinality
	}
	if cost := float64(result.MaxCost) * float64(values); cost > validation.StaticEstimatedCostLimit {
		problems = append(problems, field.Forbidden(rule.Child("rule"), fmt.Sprintf(
			"has an estimated cost of %.0f, over the limit of %d: set maxItems, maxProperties and maxLength", cost, validation.StaticEstimatedCostLimit)))
	}
	if result.UsesOldSelf && s.inUnkeyedList {
		problems = append(problems, field.Forbidden(rule.Child("rule"), "cannot use oldSelf inside a list whose type is not map"))
	}
	return problems
}

func (s schemaAt) compile(libraries *environment.EnvSet, known cel.EnvLoader) []cel.CompilationResult {
	// Upstream has reported whatever fails here.
	types, err := s.context.TypeInfo()
	if err != nil || types == nil {
		return nil
	}
	results, _ := cel.Compile(types.Schema, types.DeclType, celconfig.PerCallLimit, libraries, known)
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
}

// eachSchema visits the nodes that can have rules. The CRD may be nil.
func eachSchema(crd *apiextensions.CustomResourceDefinition, visit func(schemaAt)) {
	if crd == nil {
		return
	}
	root := func(holder *apiextensions.CustomResourceValidation, path *field.Path) {
		if holder != nil && holder.OpenAPIV3Schema != nil {
			schemaAt{holder.OpenAPIV3Schema, path.Child("openAPIV3Schema"), validation.RootCELContext(holder.OpenAPIV3Schema), false}.walk(visit)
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
		schemaAt{&property, s.path.Child("properties").Key(name), s.context.ChildPropertyContext(&property, name), s.inUnkeyedList}.walk(visit)
	}
	if values := s.schema.AdditionalProperties; values != nil && values.Schema != nil {
		schemaAt{values.Schema, s.path.Child("additionalProperties"), s.context.ChildAdditionalPropertiesContext(values.Schema), s.inUnkeyedList}.walk(visit)
	}
	if items := s.schema.Items; items != nil && items.Schema != nil {
		isKeyed := s.schema.XListType != nil && *s.schema.XListType == "map"
		schemaAt{items.Schema, s.path.Child("items"), s.context.ChildItemsContext(items.Schema), s.inUnkeyedList || !isKeyed}.walk(visit)
	}
}
