package codec

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/testkit/testtf"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// withHoles takes "?" for a hole and "~" for a gap.
func withHoles(text string) *partial.Value {
	valid := partial.String(text, tree.Pos{}).Text()
	return partial.StringWithHoles(strings.NewReplacer("?", partial.Hole, "~", partial.Gap).Replace(valid), tree.Pos{})
}

func decoded(text *partial.Value, dialect Dialect) *partial.Value {
	v, _ := Decode(limits.NewBudget(), text, dialect, tree.Pos{})
	return v
}

func TestDecodingKeepsWhatIsKnown(t *testing.T) {
	for text, want := range map[string]string{
		"a: x?\nb: 1":                     "{a: ?, b: 1}",
		"a:\n  b: 1\n  ?\nc: 2":           "{a: {b: 1, ?: ...}, c: 2}",
		"- a\n~\n":                        "['a', ...]",
		"a: |\n  text\n  ?\nb: 1":         "{a: ?, b: 1}",
		"a: \"\\uF8FF\"\nb: \uF8FE\nc: ?": "{a: '\uF8FF', b: '\uF8FE', c: ?}",
		"a: [?":                           "?",
		"a: [":                            "failed",
		"# nothing":                       "failed",
	} {
		assert.Equal(t, want, testtf.Show(decoded(withHoles(text), YAML)), text)
	}
}

func TestTextThatCannotBeParsedStillHasAKind(t *testing.T) {
	why := decoded(withHoles("apiVersion: v1\nkind: Pod\nspec:\n  kind: Other\n  a: [?"), Kubectl).Cause()
	assert.Equal(t, "v1 Pod", why.APIVersion+" "+why.Kind)
}

func TestEncodingAndDecodingKeepPlacesUnknownsAndSecretKeys(t *testing.T) {
	for _, dialect := range []Dialect{YAML, JSON} {
		written := testtf.Value(t, "a:\n  - é\n  - \"?\"\nb:\n  c: 1")
		written = written.With("b", written.Dig("b").AsSensitive())
		again := decoded(Encode(limits.NewBudget(), written, dialect, tree.Pos{}), dialect)
		assert.Equal(t, "{a: ['é', ?], b: {c: 1}}", testtf.Show(again))
		assert.Equal(t, written.Dig("b", "c").Pos(), again.Dig("b", "c").Pos())
		assert.True(t, again.Dig("b").Field("c").SensitiveKey)
		assert.False(t, again.Field("a").SensitiveKey)
	}
}

func TestDocuments(t *testing.T) {
	split := func(text string) string {
		return testtf.Show(Documents(limits.NewBudget(), withHoles(text), tree.Pos{}))
	}
	assert.Equal(t, "['a: 1', 'b: ?']", split("---\na: 1\n---\n# only this\n---\nb: ?\n"))
	assert.Equal(t, "['a: 1', ...]", split("a: 1\n---\n?\n"))
}

func TestABodyFailsIfItsFirstDocumentIsEmpty(t *testing.T) {
	for text, want := range map[string]string{"# a\n---\na: 1": "{a: 1}", "---\n# a\n---\na: 1": "failed", "---\n?\n---\na: 1": "{a: 1, ?: ...}"} {
		v, _ := DecodeBody(limits.NewBudget(), withHoles(text), tree.Pos{})
		assert.Equal(t, want, testtf.Show(v), text)
	}
}

func TestAReleaseHasTheItemsOfItsLists(t *testing.T) {
	text := partial.FileText("r.yaml", "---\n{apiVersion: v1, kind: A}\n---\napiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: B}\n")
	manifests := decoded(text, Release).Items()
	require.Len(t, manifests, 2)
	assert.Equal(t, "r.yaml:7:26", manifests[1].Dig("kind").Pos().Position().String())
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"a: x?\n~\nb: [1, ?]", "- a\n  ?\n---\nkind: ?", `{"a": ?}`, "a: &x {b: ?}\nc: *x\n<<: *x", "apiVersion: v1\nkind: a\n~---\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for dialect := range Release + 1 {
			v := decoded(withHoles(text), dialect)
			Encode(limits.NewBudget(), v, min(dialect, Kubectl), tree.Pos{}).ToTree()
			for _, part := range decoded(partial.FileText("a", text), dialect).Parts() {
				if part.Kind() == tree.String {
					require.True(t, part.IsText(), "known text has given a hole")
				}
			}
		}
		DecodeAll(limits.NewBudget(), withHoles(text), tree.Pos{}).ToTree()
	})
}
