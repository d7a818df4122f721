package modules

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/terraform/files"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/testkit/testtf"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// evaluator returns a function that evaluates code in testdata/expressions, or gives nil if it cannot be parsed.
func evaluator(t *testing.T) func(code string) *partial.Value {
	dir, err := filepath.Abs("../testdata/expressions")
	require.NoError(t, err)
	store, err := files.NewStore(source.FS{}, nil, false)
	require.NoError(t, err)
	loader, given := config.NewLoader(store), config.Assignments{}
	text, err := os.ReadFile(filepath.Join(dir, "given.tfvars"))
	require.NoError(t, err)
	require.Nil(t, loader.Assign(given, "given.tfvars", text))
	module := loader.Module(dir)
	root := Root{Loader: loader, Module: module, Assignments: loader.AssignmentsOf(module, given)}.newRun(limits.NewBudget(), NoVariables).rootScope()
	return func(code string) *partial.Value {
		file := loader.Parser.File("test.tf", []byte("a = "+code))
		if file.Problem != nil {
			return nil
		}
		return root.env().Eval(limits.NewBudget(), file.Body.(*hclsyntax.Body).Attributes["a"].Expr)
	}
}

// forEachPart passes each expression of rows.tf to visit, with a function that
// rewrites it with one of its parts replaced.
func forEachPart(t *testing.T, visit func(whole string, replaced func(string) string)) {
	text, err := os.ReadFile("../testdata/expressions/rows.tf")
	require.NoError(t, err)
	file, problems := hclsyntax.ParseConfig(text, "", hcl.InitialPos)
	require.Empty(t, problems)
	for _, row := range file.Body.(*hclsyntax.Body).Blocks[0].Body.Attributes["rows"].Expr.(*hclsyntax.ObjectConsExpr).Items {
		object, isObject := row.ValueExpr.(*hclsyntax.ObjectConsExpr)
		for i := 0; isObject && i < len(object.Items); i++ {
			whole := object.Items[i].ValueExpr.Range()
			_ = hclsyntax.VisitAll(object.Items[i].ValueExpr, func(node hclsyntax.Node) hcl.Diagnostics {
				part := node.Range()
				literal, isLiteral := node.(*hclsyntax.LiteralValueExpr)
				_, isExpr := node.(hclsyntax.Expression)
				_, isKey := node.(*hclsyntax.ObjectConsKeyExpr)
				written := string(part.SliceBytes(text))
				if isExpr && !isKey && (!isLiteral || literal.Val.Type() != cty.String) && whole.Start.Byte <= part.Start.Byte && part.End.Byte <= whole.End.Byte {
					if _, problems := hclsyntax.ParseExpression([]byte(written), "", hcl.InitialPos); !problems.HasErrors() {
						visit(string(whole.SliceBytes(text))+"\n", func(with string) string {
							return string(text[whole.Start.Byte:part.Start.Byte]) + strings.ReplaceAll(with, "@", written) + string(text[part.End.Byte:whole.End.Byte]) + "\n"
						})
					}
				}
				return nil
			})
		}
	}
}

// consistent reports whether what is known of a value is true of the whole.
func consistent(known, whole *tree.Value) bool {
	switch {
	case known.IsUnknown():
		return true
	case known.Kind() < tree.List && whole.Kind() < tree.List:
		return known.Literal() == whole.Literal() // an unknown beside a number may turn it into a string
	case known.Kind() != whole.Kind():
		return false
	case partial.Shortest(known).Len() < known.Len():
		return true
	case !known.IsOpen() && known.Len() != whole.Len():
		return false
	}
	for i, item := range known.Items() {
		if !consistent(item, whole.Items()[i]) {
			return false
		}
	}
	for _, f := range known.Fields() {
		if !consistent(f.Value, whole.Get(f.Key)) {
			return false
		}
	}
	return true
}

func TestAnUnknownNeverMakesAWrongValue(t *testing.T) {
	evaluate, counts := evaluator(t), map[string]int{}
	forEachPart(t, func(whole string, replaced func(string) string) {
		if strings.Contains(whole, "toset") || strings.Contains(whole, "distinct") {
			return // these take an unknown to differ from its neighbours
		}
		code := replaced("(terraform_data.later.id)")
		if known := evaluate(code); known != nil {
			function, _, _ := strings.Cut(whole, "(")
			counts[function]++
			counts["all"]++
			assert.True(t, consistent(known.Certain().ToTree(), evaluate(whole).ToTree()), "%s\n%s", code, testtf.Show(known))
		}
	})
	assert.Greater(t, counts["all"], 500)
	assert.Greater(t, counts["merge"], 30)
	assert.Greater(t, counts["try"], 30)
}

func TestNoValuePanicsTheEvaluator(t *testing.T) {
	odd := []string{
		"null", "true", "(-1)", "0.5", "1e400", "(1/0)", `""`, `"/"`, `"a\n---\n- ${terraform_data.later.id}"`, "[]", "{}", "[null]", `[1, "a", {}]`, "{a = null}",
		"toset([])", "tomap({})", "tostring(null)", "var.password", "sensitive(@)", "(terraform_data.later.id ? @ : null)", "[for x in terraform_data.later.id : @]",
		"merge(terraform_data.later.id, {a = @})", `concat(["a"], terraform_data.later.id)`, `"%{ if terraform_data.later.id }a\n%{ endif }"`,
	}
	evaluate, random := evaluator(t), rand.New(rand.NewPCG(1, 1))
	forEachPart(t, func(_ string, replaced func(string) string) {
		for _, i := range random.Perm(len(odd))[:8] {
			code := replaced(odd[i])
			assert.NotPanics(t, func() {
				if v := evaluate(code); v != nil {
					for _, variant := range v.Variants() {
						variant.ToTree()
					}
				}
			}, code)
		}
	})
}
