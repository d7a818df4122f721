package syntax

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/testkit/testtf"
)

// outline lists a template's nodes with their ranges and values.
func outline(root hclsyntax.Node) []string {
	var nodes []string
	_ = hclsyntax.VisitAll(root, func(node hclsyntax.Node) hcl.Diagnostics {
		if expr, isExpr := node.(hclsyntax.Expression); isExpr {
			line := fmt.Sprintf("%T %v-%v", node, expr.Range().Start, expr.Range().End)
			if literal, isLiteral := node.(*hclsyntax.LiteralValueExpr); isLiteral {
				line += " " + literal.Val.GoString()
			}
			nodes = append(nodes, line)
		}
		return nil
	})
	return nodes
}

var pieces = []string{"$", "$", "%", "$$", "%%", "$${", "%%{", "\n", "\n", "\n", "\r\n", "\n  ", "\n    ", "\n\t", " ", "word", "a longer one", `\n`, "*/", "{", "EOT ",
	"\n  a: b", "\n   c", "\n  $", "${a}", "${~ a ~}", "%{ if a ~}", "%{~ endif }"}

// requireCutsChangeNothing compares with what HCL makes of the whole text, and returns the number of cuts.
func requireCutsChangeNothing(t *testing.T, choices []byte) (cuts int) {
	var body strings.Builder
	for _, choice := range choices {
		if body.WriteString(pieces[int(choice)%(len(pieces)-4)]); choice >= 250 {
			body.WriteString(pieces[len(pieces)-1-int(choice)%4])
		}
	}
	oneLine := strings.NewReplacer("\n", "", "\r", "").Replace(body.String())
	for _, code := range []string{"a = <<EOT\n%s\nEOT\nb = c", "a = <<-EOT\n    %s\n  EOT\nb = c", "a = <<-EOT\n    %[2]s\n  EOT\n", `a = ["%[2]s", b]`} {
		text := []byte(fmt.Sprintf(code+"\n#%.0[2]s", strings.ReplaceAll(body.String(), "\n", "\n  "), oneLine))
		want, wantProblems := hclsyntax.ParseConfig(text, "", hcl.InitialPos)
		tokens, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos)
		prepared, err := cutRuns(text, tokens)
		require.NoError(t, err)
		got, problems := hclsyntax.ParseConfig(prepared.code, "", hcl.InitialPos)
		require.Equal(t, wantProblems.HasErrors(), problems.HasErrors(), "%s", text)
		if !problems.HasErrors() {
			prepared.restore(got.Body.(*hclsyntax.Body))
			for name, attribute := range want.Body.(*hclsyntax.Body).Attributes {
				require.Equal(t, outline(attribute.Expr), outline(got.Body.(*hclsyntax.Body).Attributes[name].Expr), "%s", text)
			}
			cuts += len(prepared.cuts)
		}
	}
	return cuts
}

func TestCuttingRunsChangesNoExpression(t *testing.T) {
	random, cuts := rand.New(rand.NewPCG(1, 1)), 0
	for range 300 {
		choices := make([]byte, random.IntN(150))
		for i := range choices {
			choices[i] = byte(random.UintN(256))
		}
		cuts += requireCutsChangeNothing(t, choices)
	}
	assert.Greater(t, cuts, 400)
}

func FuzzRuns(f *testing.F) {
	f.Add([]byte(strings.Repeat("\x00\x02\x0f\x15", 12)))
	f.Fuzz(func(t *testing.T, choices []byte) { requireCutsChangeNothing(t, choices[:min(len(choices), 400)]) })
}

func TestCodePastALimitIsRefused(t *testing.T) {
	for code, want := range map[string]string{
		"a = " + strings.Repeat("[", limits.Nesting+1):                     "limit of 5000 levels",
		"a = [" + strings.Repeat("1,", limits.SourceTokens/2) + "]":        "limit of 2000000 words and signs",
		`a = "` + strings.Repeat("${a}%", limits.TemplatePieces/2+1) + `"`: "interpolations",
	} {
		store, _ := testtf.Store(t, "")
		assert.Contains(t, NewParser(store).File("a.tf", []byte(code)).Problem.Message, want)
	}
}

func TestATemplateHasThePlacesOfItsText(t *testing.T) {
	store, _ := testtf.Store(t, "")
	parser := NewParser(store)
	_, problem := parser.Template(limits.NewBudget(), partial.FileText("t.tpl", "one\ntwo ${a b}").Slice(4, 14))
	assert.Equal(t, "t.tpl:2:9", problem.Position.String())
}
