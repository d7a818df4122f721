package expr

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/terraform/syntax"
	"github.com/morphcheck/morphcheck/internal/testkit/testtf"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// unknownScope knows no name and no file.
type unknownScope struct{}

func (unknownScope) Reference(_ *limits.Budget, traversal hcl.Traversal, pos tree.Pos) (*partial.Value, hcl.Traversal) {
	return partial.Unknown(pos, nil).WithSymbol(traversal.RootName()), traversal[1:]
}

func (unknownScope) ReadFile(_ *limits.Budget, _ string, _ hclsyntax.Expression, pos tree.Pos) *partial.Value {
	return partial.Unknown(pos, nil)
}

func (unknownScope) ProviderType(localName string) string { return localName }

// evaluator returns a function that evaluates code, or gives nil if it cannot be parsed.
func evaluator(t testing.TB) func(code string) *partial.Value {
	store, dir := testtf.Store(t, "")
	return func(code string) *partial.Value {
		parser := syntax.NewParser(store)
		file := parser.File("test.tf", []byte("a = "+code+"\n"))
		if file.Problem != nil {
			return nil
		}
		written := file.Body.(*hclsyntax.Body).Attributes["a"]
		return NewEvaluator(parser, store.Folder(dir)).Env(unknownScope{}).Eval(limits.NewBudget(), written.Expr)
	}
}

func TestOwnEvaluationAgreesWithTheLibraries(t *testing.T) {
	context := &hcl.EvalContext{Functions: map[string]function.Function{
		"merge": stdlib.MergeFunc, "concat": stdlib.ConcatFunc, "flatten": stdlib.FlattenFunc, "distinct": stdlib.DistinctFunc,
		"keys": stdlib.KeysFunc, "values": stdlib.ValuesFunc, "element": stdlib.ElementFunc, "lookup": stdlib.LookupFunc,
		"contains": stdlib.ContainsFunc, "join": stdlib.JoinFunc, "jsonencode": stdlib.JSONEncodeFunc, "jsondecode": stdlib.JSONDecodeFunc,
		"try": tryfunc.TryFunc, "can": tryfunc.CanFunc, "length": stdlib.LengthFunc,
		"yamlencode": ctyyaml.YAMLEncodeFunc, "yamldecode": ctyyaml.YAMLDecodeFunc,
	}}
	evaluate := evaluator(t)
	for _, code := range []string{
		`merge()`, `merge({a = 1, b = {c = 1}}, null, {b = {d = 2}, a = null})`, `merge([{a = 1}, {a = 2}]...)`, `merge({}, [])`,
		`concat([], ["a"], [[1]])`, `concat("a")`, `flatten([[1, [2]], [], {a = [3]}, null])`, `distinct(["a", 1, "1", "a"])`,
		`contains([1, "a"], "1")`, `contains([{a = 1}], {a = 1})`, `contains({}, 1)`,
		`keys({b = 1, a = 2})`, `values({b = 1, a = [2]})`, `element([1, 2], 3)`, `element([1, 2], -1)`, `element([], 0)`,
		`lookup({a = null}, "a", 1)`, `lookup({}, "a", [1])`, `join(", ", ["a", 1], [true])`, `join("", [null])`,
		`jsonencode({"<" = [1.5, null, "é"]})`, `jsondecode("[1e2, {\"a\": \"\\u00e9\"}]")`, `jsondecode("{")`,
		`yamlencode({b = [{c = "x\ny"}, []], a = {}, "1" = "true"})`, `yamlencode("a")`, `yamlencode(null)`,
		`yamldecode(yamlencode({a = [1, "1", {b = null}]}))`, `yamldecode("")`,
		`"a${1.50}${true} $${b}"`, `"${[1]}"`, `"a${null}"`, `"a${[1]}"`, `"%{ for k, v in {b = 1, a = 2} }${k}=${v} %{ endfor ~} ."`,
		`"%{ if "true" }a%{ else }b%{ endif }"`, "<<-E\n    a\n      ${1}\n\n    %{~ if true ~}\n    b\n    %{~ endif ~}\n  E\n",
		`[for i, v in ["a", "b"] : i if v != "a"]`, `{for v in [1, 1] : v => v...}`, `[for v in null : v]`,
		`[{a = [{b = 1}]}][*].a[*].b`, `[{a = [1]}, {a = [2]}].*.a[0]`, `[1]["0"]`, `[1][1]`, `{a = 1}.b`,
		`true ? 1 : "a"`, `true ? {a = 1} : {a = "b"}`, `false ? [][0] : 1`, `null ? 1 : 2`, `1 == "1"`, `[] == []`, `"a" + 1`,
		`{for v in [1, 1] : v => v}`, `{(null) = 1}`, `{a = [][0], a = 1}`, `[for v in [1] : v if null]`, `{for v in [[]] : v => 1}`,
		`try({a = [][0], b = 1}.b, 2)`, `try(length([[][0]]), "x")`, `try([for v in [[][0]] : 1], 2)`, `try([][0])`, `can("${[][0]}x")`, `can([[][0]][*])`,
	} {
		expr, problems := hclsyntax.ParseExpression([]byte(code), "", hcl.InitialPos)
		require.Empty(t, problems, code)
		if want, problems := expr.Value(context); problems.HasErrors() {
			assert.True(t, evaluate(code).HasFailed(), code)
		} else {
			assert.Equal(t, partial.FromCty(want, tree.Pos{}).ToTree().ToExactGo(), evaluate(code).ToTree().ToExactGo(), code)
		}
	}
}

func TestUnknownsHideOnlyThemselves(t *testing.T) {
	evaluate := evaluator(t)
	for code, want := range map[string]string{
		`"a${x}"`:                         "'a?'",
		`"a${x}b" == "ba"`:                "false",
		`x && false`:                      "false",
		`[for v in [1, 2] : v if x]`:      "[..., ...]",
		`{for v in [1, 1] : v => v if x}`: "{1: ...}",
		`merge({a = 1}, x).a`:             "?",
		`merge(x, {a = 1}).a`:             "1",
		`{a = 1, (x) = 2}.a`:              "?",
		`try({a = x}, 1)`:                 "{a: ?}",
		`try({a = x.y}, 1)`:               "?",
		`can([x.y])`:                      "?",
		`"\uE000\uE001\uF8FF"`:            "'\uE000\uE001\uF8FF'",
	} {
		assert.Equal(t, want, testtf.Show(evaluate(code)), code)
	}
	assert.Equal(t, "{a: ?}", testtf.Show(evaluate(`try({a = x.y}, 1)`).Branches()[0]), "an option that may fail is still checked")
}

func TestOneUnknownEqualsItself(t *testing.T) {
	evaluate := evaluator(t)
	for _, code := range []string{`x.a[0]`, `"${x.a}-web"`} {
		assert.NotEmpty(t, evaluate(code).Symbol(), code)
	}
	assert.NotEqual(t, evaluate(`x.a[0]`).Symbol(), evaluate(`x.a[1]`).Symbol())
	for _, code := range []string{`try(x.a, "b")`, `uuid()`, `"${uuid()}-web"`, `x ? "a" : "b"`, `x[uuid()]`} {
		assert.Empty(t, evaluate(code).Symbol(), code)
	}
}

func FuzzEval(f *testing.F) {
	for _, seed := range []string{
		`yamldecode("a: ${x}\n%{ for v in x }- ${v}\n%{ endfor }")`, `{for k, v in merge({a = 1}, x) : k => try(v.b, [v]...)...}`,
		`split("\n", indent(2, replace(yamlencode(x ? {a = [1]} : null), "/a/", "$0")))[*]`, `cidrsubnet("10.0.0.0/8", 8, 1)`,
		`templatestring("$${a}${x}", {a = format("%5d", 1)})`, `provider::morph::stages(provider::morph::decode("{apiVersion: v1, kind: A, metadata: {name: ${x}}}"), x)`,
		`setproduct(toset([1, "a"]), chunklist(sort(keys(zipmap(["a"], [sensitive(1)]))), 1))`,
	} {
		f.Add(seed)
	}
	evaluate := evaluator(f)
	f.Fuzz(func(_ *testing.T, code string) {
		if v := evaluate(code); v != nil {
			for _, variant := range v.Variants() {
				variant.Certain().ToTree()
			}
		}
	})
}
