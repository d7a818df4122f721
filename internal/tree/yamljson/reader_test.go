package yamljson

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

func parseAll(t testing.TB, data string) (values []*tree.Value, found diag.List) {
	t.Helper()
	text, err := Text([]byte(data))
	require.NoError(t, err)
	for document := range Split("f", text) {
		value, diagnostics := document.Parse()
		if found = append(found, diagnostics...); value != nil {
			values = append(values, value)
		}
	}
	return values, found
}

// agreeWithKubectl compares one document with the library that kubectl reads it with.
func agreeWithKubectl(t *testing.T, text string) {
	t.Helper()
	values, found := parseAll(t, text)
	converted, err := kubeyaml.YAMLToJSON([]byte(text))
	if err != nil {
		require.True(t, found.HasErrors(), "kubectl refuses %q: %v", text, err)
		return
	}
	require.NoError(t, found.Err(), text)
	want, _ := ParseJSON("", converted)
	require.True(t, tree.Equal(want, values[0]), "%q: want %s, got %v", text, converted, values[0].ToGo())
}

func TestScalarsMeanWhatTheyDoToKubectl(t *testing.T) {
	scalars := strings.Fields(`y Y n yes No ON oFF true False ~ null Null nulL 0644 0o644 0O7 089 0x1F -0x1F 0b101 -0b11 1_000 _1 1e3 1E+3
		1.0 1. .5 -.5 +1 1.5e-3 4821e07 12e4567 22:22 2031-05-04 2031-05-04T10:20:30Z 9007199254740993 1.10 . -x + 1.2.3 0x 1__0 .5_0
		"1" '~' =  << "<<" 3.14159265`)
	scalars = append(scalars, "!!str 1", `!!int "12"`, "!!int x", "!!int 1.5", "!!float 1", "!!bool yes", "!!null ~", "!!binary dGVh", "!!binary %", "!Ref 1")
	for _, scalar := range scalars {
		agreeWithKubectl(t, "key: "+scalar+"\n")
		agreeWithKubectl(t, scalar+": value\n")
	}
	for _, scalar := range []string{".inf", "-.INF", ".nan"} {
		agreeWithKubectl(t, "key: "+scalar+"\n")
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		scalar := make([]byte, 1+random.IntN(5))
		for i := range scalar {
			const alphabet = "0011789_.+-exoEnyf"
			scalar[i] = alphabet[random.IntN(len(alphabet))]
		}
		agreeWithKubectl(t, "key: "+string(scalar)+"\n")
	}
}

func TestStructureMeansWhatItDoesToKubectl(t *testing.T) {
	for _, text := range []string{
		"a: &a {x: 1, z: 1}\nb: &b {x: 2, w: 2}\nc: {z: 0, <<: [*a, *b], w: 3}\n",
		"a: &a [1]\nb: {<<: *a}\n",
		"a: &k key\n*k : 1\n",
		"a: 1\na: 2\n",
		"args: [-f, -]\n", "a: \"it\\'s\"\n", "a: \"x\"# note\nb: []#\n", "a: \"\\/\"\n", "a: [http://x?y=1]\n", "a: [:80]\n", "a: b\n\t\n", "a: {b:c, d:}\n",
		"a: |+\n  x\n\n  ---\nb: >-\n  y\n  z\n",
		"a: {{ .Values.x }}\n",
		"a: &a [*a]\n",
		"a: 9223372036854775808\nb: 0xFFFFFFFFFFFFFFFF\n",
		"a:\n- b:\n  c: \"\"\n-\n",
	} {
		agreeWithKubectl(t, text)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "# é\na: 1\n---\nb:\n  - |\n    x\n  - {é: [1, ü]}\n"
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		require.NoError(t, err)
		return text
	}
	for name, text := range map[string]string{
		"clean": clean, "BOM": "\uFEFF" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "no final newline": strings.TrimSpace(clean),
		"trailing blanks": strings.ReplaceAll(clean, "---", "--- \t") + "\n  \n", "UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
	} {
		values, found := parseAll(t, text)
		require.Empty(t, found, name)
		require.Len(t, values, 2, name)
		assert.Equal(t, map[string]any{"b": []any{"x\n", map[string]any{"é": []any{int64(1), "ü"}}}}, values[1].ToGo(), name)
		assert.Equal(t, "f:7:13", values[1].Get("b").Items()[1].Get("é").Items()[1].Pos().Position().String(), name)
	}
}

func TestJSONStreamKeepsPositions(t *testing.T) {
	values, found := parseAll(t, "{\"é\": 1}{\"a\":\t[true, \"\\ud83d\\ude00\\\"\"],\n \"b\": {}, \"b\": 1.50}")
	require.Len(t, values, 2)
	assert.Equal(t, map[string]any{"a": []any{true, "😀\""}, "b": 1.5}, values[1].ToGo())
	assert.Equal(t, "f:1:22", values[1].Get("a").Items()[1].Pos().Position().String())
	require.Len(t, found, 1)
	assert.EqualError(t, found[0], "f:2:11: b: the key is repeated, so its value on line 2 is lost")
}

func TestRefusalsNameTheirCauseAndQuoteNoText(t *testing.T) {
	bomb := "a0: &a0 [s3cret, s3cret]\n"
	for i := 1; i < 60; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%[3]d]\n", i, i, i-1)
	}
	for text, want := range map[string]string{
		bomb:                                     "excessive aliasing",
		"a: &s3cret [*s3cret]\n":                 "f:1:13: the alias is inside its own anchor",
		"a: 1\nb: [s3cret,\n\n":                  "f:2:11: not valid YAML",
		"a: 1\nb:\n  c: 1\n  d: 2\n e: s3cret\n": "f:5:2: not valid YAML",
		"a: [-]\nb: 1\nc: \"\\/s3cret\"\n":       "f:3:1: not valid YAML: found unknown escape",
		"a: *s3cret\n":                           "f:1:4: the alias refers to no anchor",
		"a: !!int s3cret\n":                      "f:1:4: the value does not fit its tag",
		"a: !s3cret!x y\n":                       "f:1:",
		"a: 1\n--- s3cret\n":                     `f:2:1: only a comment may follow "---"`,
		"a: 1\nb: \"s3cret\n\n":                  "f:2:4: not valid YAML",
		"a: 1\nb: x\x00\n":                       "f:2:5: YAML allows no control character",
		"%YAML 1.1\n---\na: 1\n":                 "f:1:1: kubectl does not read a YAML directive",
		"{}{}\n{\"a\": s3cret}":                  "f:2:7: not valid JSON: invalid character looking for",
		"{}{\"a\": 1e999}":                       "the number is too large",
		"a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 70) + "]": "more than the limit of 64 MiB",
		strings.Repeat("[", 2_000_000):                              "deeper than the limit of 10000",
		strings.Repeat(`{"a":`, 2_000_000):                          "deeper than the limit of 10000",
		"{}{}" + strings.Repeat(`{"a":`, 20_000):                    "deeper than the limit of 10000",
		strings.Repeat("- ", 20_000):                                "deeper than the limit of 10000",
		"a: &a " + nested(6000, "1") + "\nb: " + nested(6000, "*a"): "deeper than the limit of 10000",
	} {
		_, found := parseAll(t, text)
		if assert.ErrorContains(t, found.Err(), want, tree.Shorten(text, 40)) {
			assert.NotContains(t, found.Err().Error(), "s3cret")
		}
	}
}

func nested(depth int, inner string) string {
	return strings.Repeat("[", depth) + inner + strings.Repeat("]", depth)
}

func TestNothingIsLostSilently(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\n...\nb: 2\n":               "f:3:1: the document has ended",
		"  a: 1\nb: 2\n":                  "f:2:1: the document has ended",
		"a: th\xe9\n":                     "f:1:6: this is not UTF-8",
		"a: &a {x: 1}\nb: {x: 2, <<: *a}": `f:2:5: b.x: the "<<" below overrides this key`,
	} {
		values, found := parseAll(t, text)
		assert.Len(t, values, 1, text)
		require.Len(t, found, 1, text)
		assert.Equal(t, diag.Warning, found[0].Severity)
		assert.ErrorContains(t, found[0], want)
	}
}

func TestWarningsAtEveryDepthStaySmall(t *testing.T) {
	_, found := parseAll(t, "a: "+strings.Repeat("{a: 1, a: ", 1000)+"1"+strings.Repeat("}", 1000))
	require.Len(t, found, 1000)
	assert.Len(t, found[0].Path, 200)
}

func TestListsAreFlattened(t *testing.T) {
	values, warnings := parseAll(t, "apiVersion: v1\nkind: PodList\nitems:\n- metadata: {}\n- {kind: Job, a: 1, a: 2}\n")
	resources, _ := Resources(values[0], warnings)
	require.Len(t, resources, 2)
	assert.Equal(t, map[string]any{"apiVersion": "v1", "kind": "Pod", "metadata": map[string]any{}}, resources[0].Value.ToGo())
	assert.Equal(t, "a", resources[1].Warnings[0].Path.String())

	values, _ = parseAll(t, "apiVersion: a.b/v1\nkind: AccessList\nspec: {}\n")
	resources, _ = Resources(values[0], nil)
	assert.Equal(t, []Resource{{Value: values[0]}}, resources)
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestAnEndlessPipeIsRefused(t *testing.T) {
	var pipe io.Reader = endless{}
	_, err := new(Buffer).Read(pipe)
	assert.ErrorIs(t, err, ErrTooLarge)
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"a: &a {b: [1, 0x1F]}\n---\n<<: {c: !!binary dGVh}\n", `{"a": [1.5, "\u00e9"]}{}`, "\xff\xfea\x00:\x00", "? [a]\n: |\n x\n..."} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data string) {
		values, found := parseAll(t, data)
		for _, d := range found {
			require.Positive(t, d.Position.Line)
		}
		for _, value := range values {
			text, err := json.Marshal(value.ToExactGo())
			require.NoError(t, err)
			again, problems := ParseJSON("", text)
			require.True(t, problems.HasErrors() || tree.Equal(value, again), "%s", text)
		}
	})
}
