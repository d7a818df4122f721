package celcheck

import (
	"reflect"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	admission "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server/celeval"
)

// expression is an admission expression, with the types that it may have.
type expression struct {
	name, text string
	types      []*cel.Type
}

func (e expression) GetName() string          { return e.name }
func (e expression) GetExpression() string    { return e.text }
func (e expression) ReturnTypes() []*cel.Type { return e.types }

func detail(result admission.CompilationResult) string {
	if result.Error == nil {
		return ""
	}
	return result.Error.Detail
}

var plainCompilers sync.Map // minor release to func() admission.Compiler

// plainCompiler is for the expressions that can read no variables of a policy.
func plainCompiler(minor int) admission.Compiler {
	build, _ := plainCompilers.LoadOrStore(minor, sync.OnceValue(func() admission.Compiler { return admission.NewCompiler(celeval.Libraries(minor - 1)) }))
	return build.(func() admission.Compiler)()
}

func checkWebhook(webhook site) {
	checkConditions(webhook, admission.OptionalVariableDeclarations{HasAuthorizer: true})
}

func checkConditions(holder site, declared admission.OptionalVariableDeclarations) {
	holder.each("matchConditions.expression", func(s site) {
		s.compile(func(text string, env environment.Type) string {
			return detail(plainCompiler(s.minor).CompileCELExpression(expression{text: text, types: []*cel.Type{cel.BoolType}}, declared, env))
		})
	})
}

func checkPolicy(spec site) {
	declared := admission.OptionalVariableDeclarations{HasParams: !spec.value.Get("paramKind").IsNull() || spec.value.IsOpen(), HasAuthorizer: true}
	checkConditions(spec, declared)

	// An expression that reads a variable is judged only if all of them are known and compile.
	variablesCompile := !spec.value.IsOpen() && !spec.value.Get("variables").HasUnknown()
	var compiler admission.Compiler
	if spec.value.Get("variables").Len() == 0 && spec.value.Get("mutations") == nil {
		compiler = plainCompiler(spec.minor)
	} else {
		composited, err := admission.NewCompositedCompiler(celeval.Libraries(spec.minor - 1))
		if err != nil {
			spec.collector.Errorf(diag.CodeCEL, "the policy's expressions cannot be compiled: %v", err)
			return
		}
		compiler = composited
		spec.each("variables", func(variable site) {
			variable.each("expression", func(s site) {
				s.compile(func(text string, env environment.Type) string {
					if !variablesCompile && strings.Contains(text, "variables") {
						return ""
					}
					e := expression{variable.value.Get("name").Text(), text, []*cel.Type{cel.AnyType, cel.DynType}}
					problem := detail(composited.CompileAndStoreVariable(e, declared, env))
					variablesCompile = variablesCompile && problem == ""
					return problem
				})
			})
		})
	}

	check := func(keys string, declared admission.OptionalVariableDeclarations, types ...*cel.Type) {
		spec.each(keys, func(s site) {
			s.compile(func(text string, env environment.Type) string {
				if !variablesCompile && strings.Contains(text, "variables") {
					return ""
				}
				return detail(compiler.CompileCELExpression(expression{text: text, types: types}, declared, env))
			})
		})
	}
	forMessages, forPatches := declared, declared
	forMessages.HasAuthorizer, forPatches.HasPatchTypes = false, true
	// Of the versions of k8s.io/apiserver that an importer may choose, the older have this field, and need it for patches.
	if strict := reflect.ValueOf(&forPatches).Elem().FieldByName("StrictCost"); strict.IsValid() {
		strict.SetBool(true)
	}
	check("validations.expression", declared, cel.BoolType)
	check("validations.messageExpression", forMessages, cel.StringType)
	check("auditAnnotations.valueExpression", declared, cel.StringType, cel.NullType)
	check("mutations.applyConfiguration.expression", forPatches, cel.ObjectType("Object"))
	check("mutations.jsonPatch.expression", forPatches, cel.ListType(cel.ObjectType("JSONPatch")))
}
