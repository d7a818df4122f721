package celrules

import (
	"strings"

	celgo "github.com/google/cel-go/cel"
	admission "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/morphcheck/morphcheck/diag"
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
func (c *Cache) CheckWebhooks(collector *findings.Collector, configuration *tree.Value) {
	for i, webhook := range configuration.Get("webhooks").Items() {
		site := admissionSite{collector, webhook, diag.Path{diag.Key("webhooks"), diag.Index(i)}}
		site.each("matchConditions", "expression", c.conditions(admission.OptionalVariableDeclarations{HasAuthorizer: true}), celgo.BoolType)
	}
}

// CheckPolicy compiles the expressions of a ValidatingAdmissionPolicy.
func (c *Cache) CheckPolicy(collector *findings.Collector, policy *tree.Value) {
	spec := policy.Get("spec")
	site := admissionSite{collector, spec, diag.Path{diag.Key("spec")}}
	declared := admission.OptionalVariableDeclarations{HasParams: spec.Get("paramKind") != nil || spec.IsOpen(), HasAuthorizer: true}
	site.each("matchConditions", "expression", c.conditions(declared), celgo.BoolType)

	compiler, err := admission.NewCompositedCompiler(baseEnvironment())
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
		result := compiler.CompileAndStoreVariable(e, declared, environment.StoredExpressions)
		sound = sound && result.Error == nil
		return result
	}, celgo.AnyType, celgo.DynType)
	compile := func(e expression) admission.CompilationResult {
		if !sound && strings.Contains(e.text, "variables") {
			return admission.CompilationResult{}
		}
		return compiler.CompileCELExpression(e, declared, environment.StoredExpressions)
	}
	site.each("validations", "expression", compile, celgo.BoolType)
	site.each("auditAnnotations", "valueExpression", compile, celgo.StringType, celgo.NullType)
	declared.HasAuthorizer = false
	site.each("validations", "messageExpression", compile, celgo.StringType)
}

func (c *Cache) conditions(declared admission.OptionalVariableDeclarations) func(expression) admission.CompilationResult {
	return func(e expression) admission.CompilationResult {
		c.conditionsOnce.Do(func() { c.conditionsCompiler = admission.NewCompiler(baseEnvironment()) })
		return c.conditionsCompiler.CompileCELExpression(e, declared, environment.StoredExpressions)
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
			message := tree.Shorten(firstLine(problem.Detail), shownLength)
			if source.IsSensitive() {
				message = "compilation failed"
			}
			s.collector.Errorf(diag.CodeCEL, "%s", message).Below(s.path...).Below(diag.Key(list), diag.Index(i), diag.Key(field))
		}
	}
}
