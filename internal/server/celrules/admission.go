package celrules

import (
	"strings"
	"sync"

	celgo "github.com/google/cel-go/cel"
	admission "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server/celeval"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// expression is an admission expression, with the types that it may have.
type expression struct {
	name, text string
	types      []*celgo.Type
}

func (e expression) GetName() string            { return e.name }
func (e expression) GetExpression() string      { return e.text }
func (e expression) ReturnTypes() []*celgo.Type { return e.types }

// CheckWebhooks compiles the match conditions of a webhook configuration.
func (c *Cache) CheckWebhooks(collector *findings.Collector, configuration *tree.Value, minor int) {
	for i, webhook := range configuration.Get("webhooks").Items() {
		site := admissionSite{collector, webhook, diag.Path{diag.Key("webhooks"), diag.Index(i)}}
		site.each("matchConditions", "expression", c.conditionCompiler(admission.OptionalVariableDeclarations{HasAuthorizer: true}, minor), celgo.BoolType)
	}
}

// CheckPolicy compiles the expressions of a ValidatingAdmissionPolicy.
func (c *Cache) CheckPolicy(collector *findings.Collector, policy *tree.Value, minor int) {
	spec := policy.Get("spec")
	site := admissionSite{collector, spec, diag.Path{diag.Key("spec")}}
	declared := admission.OptionalVariableDeclarations{HasParams: spec.Get("paramKind") != nil || spec.IsOpen(), HasAuthorizer: true}
	site.each("matchConditions", "expression", c.conditionCompiler(declared, minor), celgo.BoolType)

	compiler, err := admission.NewCompositedCompiler(celeval.Libraries(minor - 1))
	if err != nil {
		collector.Errorf(diag.CodeCEL, "the policy's expressions cannot be compiled: %v", err)
		return
	}
	// An expression that reads a variable is judged only if all of them are sound.
	sound := !spec.IsOpen() && !spec.Get("variables").HasUnknown()
	site.each("variables", "expression", func(e expression) admission.CompilationResult {
		if !sound && strings.Contains(e.text, "variables") {
			return admission.CompilationResult{}
		}
		result := compiler.CompileAndStoreVariable(e, declared, environment.NewExpressions)
		sound = sound && result.Error == nil
		return result
	}, celgo.AnyType, celgo.DynType)
	compile := func(e expression) admission.CompilationResult {
		if !sound && strings.Contains(e.text, "variables") {
			return admission.CompilationResult{}
		}
		return compiler.CompileCELExpression(e, declared, environment.NewExpressions)
	}
	site.each("validations", "expression", compile, celgo.BoolType)
	site.each("auditAnnotations", "valueExpression", compile, celgo.StringType, celgo.NullType)
	declared.HasAuthorizer = false
	site.each("validations", "messageExpression", compile, celgo.StringType)
}

func (c *Cache) conditionCompiler(declared admission.OptionalVariableDeclarations, minor int) func(expression) admission.CompilationResult {
	return func(e expression) admission.CompilationResult {
		build, _ := c.conditions.LoadOrStore(minor, sync.OnceValue(func() admission.Compiler { return admission.NewCompiler(celeval.Libraries(minor - 1)) }))
		return build.(func() admission.Compiler)().CompileCELExpression(e, declared, environment.NewExpressions)
	}
}

// admissionSite is an object whose lists hold expressions.
type admissionSite struct {
	collector *findings.Collector
	value     *tree.Value
	path      diag.Path
}

// each compiles one field of each item of a list. A blank one is reported elsewhere.
func (s admissionSite) each(list, field string, compile func(expression) admission.CompilationResult, types ...*celgo.Type) {
	for i, item := range s.value.Get(list).Items() {
		source := item.Get(field)
		if strings.TrimSpace(source.Text()) == "" {
			continue
		}
		if problem := compile(expression{item.Get("name").Text(), source.Text(), types}).Error; problem != nil {
			message := tree.Shorten(celeval.FirstLine(problem.Detail), celeval.ShownLength)
			if source.IsSensitive() {
				message = "compilation failed"
			}
			s.collector.Errorf(diag.CodeCEL, "%s", message).Below(s.path...).Below(diag.Key(list), diag.Index(i), diag.Key(field))
		}
	}
}
