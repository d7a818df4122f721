package yamljson

import (
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	kubereader "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// readAsKubectl gives a whole file to the reader that kubectl has.
func readAsKubectl(text string) (values []*tree.Value, err error) {
	decoder := kubereader.NewYAMLOrJSONDecoder(strings.NewReader(text), 4096)
	for {
		var raw json.RawMessage
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, err
		}
		if value, _ := ParseJSON("", raw); !value.IsNull() {
			values = append(values, value)
		}
	}
}

// readsLikeKubectl reports whether both accept the file.
func readsLikeKubectl(t *testing.T, text string) bool {
	want, err := readAsKubectl(text)
	got, found := parseAll(t, text)
	if err != nil {
		assert.True(t, found.HasErrors(), "kubectl refuses %q: %v", text, err)
		return false
	}
	// Either way, a document that is no object is no manifest.
	for _, value := range want {
		if value.Kind() != tree.Object {
			return false
		}
	}
	if assert.NoError(t, found.Err(), "%q", text) {
		ours, theirs := tree.NewList(got, tree.Pos{}), tree.NewList(want, tree.Pos{})
		assert.True(t, tree.Equal(theirs, ours), "%q: want %#v, got %#v", text, theirs.ToGo(), ours.ToGo())
	}
	return true
}

func TestLineEndsAndTabsMeanWhatTheyDoToKubectl(t *testing.T) {
	for text, passes := range map[string]bool{
		"a: >\n  x":                    true,
		"a: |+\n  x":                   true,
		"a: |\r\n  x\r\n  z":           true,
		"a: b\t# why\n":                true,
		"a: 1\n# one\n\t# two\nb: 2\n": false,
		"a: 1\n# one\n\t\n# two\n":     false,
		"# one\n\t# two\n---\na: 1\n":  false,
		"a: [1,\n# one\n\t# two\n 2]":  true,
		"a: |\n  # one\n  \t# two\n":   true,
	} {
		assert.Equal(t, passes, readsLikeKubectl(t, text), "%q", text)
	}
	_, found := parseAll(t, "a: 1\n# one\n\t# two\nb: 2\n")
	assert.ErrorContains(t, found.Err(), "f:3:1: not valid YAML")
}

func TestMutatedFilesReadAsKubectlReadsThem(t *testing.T) {
	pieces := []string{"", " ", "  ", "\n", "\n  ", "\r\n", "\t", "\t", "\n\t", "\n# c\n", " # c", "\t# c", "#", "- ", ": ", "z: ", "'", `"`, `\`, "|", ">", "+",
		"[", "]", "{", "}", ",", "? ", "&x ", "*x", "!!str ", "\n---\n", "\n--- # c\n", "\n...\n", "é", "y", "0"}
	lines := strings.SplitAfter(everyConstruct, "\n")
	random, accepted := rand.New(rand.NewPCG(2, 2)), 0
	const rounds = 10_000
	for range rounds {
		first := random.IntN(len(lines))
		text := "\n" + strings.Join(lines[first:min(first+1+random.IntN(9), len(lines))], "")
		for range random.IntN(4) {
			at := random.IntN(len(text) + 1)
			text = text[:at] + pieces[random.IntN(len(pieces))] + text[min(at+random.IntN(3), len(text)):]
		}
		if readsLikeKubectl(t, "t:"+strings.ToValidUTF8(text, "")) {
			accepted++
		}
	}
	assert.Greater(t, accepted, rounds/5)
}

func TestDenseTextIsRefusedBeforeItIsParsed(t *testing.T) {
	dense := func(values int) string { return "a: [" + strings.Repeat("1,", values) + "1]\n" }
	for want, text := range map[string]string{
		"limit of 2500000 values (lines, commas and brackets) for one document": dense(maxDocumentValues),
		"for one document that is not plain block YAML":                         "z: &z 1\n" + dense(maxLibraryValues),
	} {
		_, found := parseAll(t, text)
		assert.ErrorContains(t, found.Err(), want)
	}
	var last Document
	for last = range Split("f", []byte(strings.Repeat(dense(1_000_000)+"---\n", 20))) { //nolint:revive // only the last is wanted
	}
	_, found := last.Parse()
	require.ErrorContains(t, found.Err(), "f:19:1: has more than the limit of 10000000 values")

	_, found = parseAll(t, strings.Repeat("{}", maxResources+2))
	require.EqualError(t, found.Err(), "f:1:500001: has more than the limit of 250000 documents for one file")
	lists, _ := parseAll(t, `{"apiVersion": "v1", "kind": "List", "items": [`+strings.Repeat("1,", maxResources)+"1]}")
	_, found = Resources(lists[0], nil)
	require.ErrorContains(t, found.Err(), "items for one List")
}
