package yamljson

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/testkit/testcorpus"
	"github.com/morphcheck/morphcheck/internal/tree"
)

const everyConstruct = `# note
a: 1
"b c": 'it''s'   # note
d:
- x
- - "é\n\"\\"
  - k: ~
    l:
-
  m: [1, {o: "p", q: [], r: a b}, http://s,]
e:
  folded over
  - two

  lines
f: |-
  one
   # two

g: >+
  one
  two

   three
  four

h: "one \
  \ two

  three"
i: {}
`

func identical(a, b *tree.Value) bool {
	if a.Kind() != b.Kind() || a.Pos() != b.Pos() || a.Literal() != b.Literal() || a.Len() != b.Len() {
		return false
	}
	for i, item := range a.Items() {
		if !identical(item, b.Items()[i]) {
			return false
		}
	}
	for i, field := range a.Fields() {
		if other := b.Fields()[i]; field.Key != other.Key || field.Pos != other.Pos || !identical(field.Value, other.Value) {
			return false
		}
	}
	return true
}

// readsLikeTheLibrary fails unless the quick reader gives up, or agrees in every
// detail. It reports whether the reader got through.
func readsLikeTheLibrary(t *testing.T, text string) bool {
	start := tree.Pos{Line: 3, Column: 1}
	got, read := readQuickly(text, start)
	if read {
		var state parseState
		want, found := state.result(parseYAML(&state, text, start))
		if len(found) > 0 || !identical(want, got) {
			require.Failf(t, "the readers differ", "%q\nlibrary: %#v %v\nquick: %#v", text, want.ToGo(), found, got.ToGo())
		}
	}
	return read
}

func TestTheQuickReaderAgreesWithTheLibraryOrGivesUp(t *testing.T) {
	require.True(t, readsLikeTheLibrary(t, everyConstruct))
	pieces := []string{"", "", " ", " ", "  ", "\n", "\n", "\n  ", "\n\n", "-", "- ", ":", ": ", "z: ", "#", " #", "'", `"`, `\`, "|", ">", "+", "2",
		"[", "]", "{", "}", ",", "?", "&", "*", "!", "%", "<<", "...", "é", "y", "x", "\t", "\r", "\u2028", ".inf"}
	lines := strings.SplitAfter(everyConstruct, "\n")
	random, read := rand.New(rand.NewPCG(1, 1)), 0
	const rounds = 60_000
	for range rounds {
		first := random.IntN(len(lines))
		text := "t:\n"[:3*random.IntN(2)] + strings.Join(lines[first:min(first+1+random.IntN(9), len(lines))], "")
		for range random.IntN(4) {
			at := random.IntN(len(text) + 1)
			text = text[:at] + pieces[random.IntN(len(pieces))] + text[min(at+random.IntN(3), len(text)):]
		}
		if readsLikeTheLibrary(t, text) {
			read++
		}
	}
	assert.Greater(t, read, rounds/10)
}

func TestTheQuickReaderAgreesOnTheCorpus(t *testing.T) {
	read, all := 0, 0
	root := filepath.Dir(testcorpus.Projects(t)[0])
	require.NoError(t, filepath.WalkDir(root, func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !HasManifestExtension(name) {
			return err
		}
		text, err := os.ReadFile(name)
		for document := range Split(name, text) {
			if all++; readsLikeTheLibrary(t, string(document.Text)) {
				read++
			}
		}
		return err
	}))
	t.Logf("the quick reader took %d of %d documents", read, all)
	assert.Greater(t, read, all*9/10)
}

func FuzzQuick(f *testing.F) {
	f.Add(everyConstruct)
	for _, part := range strings.Split(everyConstruct, "\n\n") {
		f.Add("t:\n" + part)
	}
	f.Fuzz(func(t *testing.T, text string) { readsLikeTheLibrary(t, text) })
}
