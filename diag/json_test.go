package diag_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
)

func ExampleDiagnostic_MarshalJSON() {
	text, _ := json.Marshal(diag.Diagnostic{
		Severity: diag.Error, Code: diag.CodeUnknownField, Path: diag.Path{diag.Key("spec"), diag.Key("replcas")},
		Position: diag.Position{File: "app.yaml", Line: 9, Column: 3}, Message: "unknown field", Suggestion: "replicas",
	})
	fmt.Println(string(text))
	// Output:
	// {"severity":"error","code":"unknown-field","path":"spec.replcas","message":"unknown field; did you mean \"replicas\"?","file":"app.yaml","line":9,"column":3}
}

func ExampleDiagnostic_UnmarshalJSON() {
	var d diag.Diagnostic
	err := json.Unmarshal([]byte(`{"path":"spec.ports[1].prot","message":"unknown field; did you mean \"port\"?"}`), &d)
	fmt.Println(len(d.Path), d.Message, d.Suggestion, err)
	// Output: 4 unknown field port <nil>
}

func ExamplePath_MarshalText() {
	text, _ := diag.Path{diag.Key("labels"), diag.Key("example.com/tier")}.MarshalText()
	fmt.Println(string(text))
	// Output: labels["example.com/tier"]
}

func ExamplePath_UnmarshalText() {
	var path diag.Path
	err := path.UnmarshalText([]byte("spec.ports[2]"))
	index, _ := path[2].Index()
	fmt.Println(index, err)
	// Output: 2 <nil>
}

func TestADiagnosticSurvivesJSON(t *testing.T) {
	list := diag.List{
		{},
		{Severity: diag.Warning, Code: diag.CodeCEL, Message: "a < b && c", Help: "help", Position: diag.Position{File: "<stdin>", Line: 1, Column: 2}},
		{Message: `says; did you mean "this"? and more`, Path: diag.Path{diag.Index(0), diag.Key("0"), diag.Key(""), diag.Key(`a"].[b`), diag.Key("\xff*")}},
		{Message: `says; did you mean "this"?`, Suggestion: `x; did you mean "y"?`},
	}
	text, err := json.Marshal(list)
	require.NoError(t, err)
	var read diag.List
	require.NoError(t, json.Unmarshal(text, &read))
	assert.Equal(t, list, read)
}

func TestAPathHasOneSpelling(t *testing.T) {
	for _, text := range []string{".a", "a.", "a..b", "a[", "a[x]", "a[-1]", "a[-2]", "a[01]", `a["b"]`, `a["b.c"`, "a[0]b", "a b", "a['.']", "a[99999999999999999999]"} {
		assert.ErrorContains(t, new(diag.Path).UnmarshalText([]byte(text)), "is not a path", text)
	}
}

func FuzzPath(f *testing.F) {
	f.Add(`spec.ports[0]["a.b"]`, 3)
	f.Fuzz(func(t *testing.T, text string, index int) {
		var read diag.Path
		if read.UnmarshalText([]byte(text)) == nil {
			require.Equal(t, text, read.String())
		}
		path := diag.Path{diag.Key(text), diag.Index(index & 0xffff), diag.Key(text)}
		require.NoError(t, read.UnmarshalText([]byte(path.String())))
		require.Equal(t, path, read)
	})
}
