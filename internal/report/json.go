package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/check"
)

// JSONList streams the one long list of a JSON document, an item a line.
type JSONList struct {
	out     io.Writer
	opening string
	started bool
}

// NewJSONList returns a list whose document starts with opening.
func NewJSONList(out io.Writer, opening string) *JSONList {
	return &JSONList{out: out, opening: opening}
}

// Add writes an item.
func (l *JSONList) Add(item any) {
	separator := ","
	if !l.started {
		separator, l.started = l.opening, true
	}
	fmt.Fprintf(l.out, "%s\n%s", separator, Compact(item))
}

// End writes the rest of the document.
func (l *JSONList) End(closing string) {
	if !l.started {
		fmt.Fprint(l.out, l.opening)
	}
	fmt.Fprintf(l.out, "\n%s\n", closing)
}

// Compact returns plain data as JSON, with "<stdin>" and "a && b" left readable.
func Compact(data any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(data) // plain data always encodes
	return EscapeHidden(bytes.TrimSuffix(text.Bytes(), []byte("\n")))
}

// EscapeHidden writes as \uXXXX what a terminal would act on, and what an encoder
// of JSON or YAML has left as it is in a quoted string.
func EscapeHidden(text []byte) []byte {
	return replaceHidden(text, func(escaped []byte, r rune) []byte {
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
		return escaped
	})
}

// replaceHidden leaves line ends and tabs alone, since an encoder writes those itself.
func replaceHidden(text []byte, escape func([]byte, rune) []byte) []byte {
	needsEscape := func(r rune) bool { return r >= 0x7f && isHidden(r) }
	if !bytes.ContainsFunc(text, needsEscape) {
		return text
	}
	var escaped []byte
	for _, r := range string(text) {
		if needsEscape(r) {
			escaped = escape(escaped, r)
		} else {
			escaped = utf8.AppendRune(escaped, r)
		}
	}
	return escaped
}

type jsonReport struct{ list *JSONList }

type jsonResult struct {
	File        string           `json:"file"`
	Line        int              `json:"line"`
	APIVersion  string           `json:"apiVersion"`
	Kind        string           `json:"kind"`
	Namespace   string           `json:"namespace"`
	Name        string           `json:"name"`
	Address     string           `json:"address,omitempty"`
	Source      string           `json:"source,omitempty"`
	Root        string           `json:"root,omitempty"`
	Status      check.Status     `json:"status"`
	Reason      string           `json:"reason,omitempty"`
	Diagnostics []jsonDiagnostic `json:"diagnostics"`
}

type jsonDiagnostic struct {
	Severity diag.Severity `json:"severity"`
	Code     diag.Code     `json:"code"`
	Path     string        `json:"path"`
	Message  string        `json:"message"`
	Help     string        `json:"help,omitempty"`
	File     string        `json:"file"`
	Line     int           `json:"line"`
	Column   int           `json:"column"`
	Roots    int           `json:"roots,omitempty"`
}

func (j *jsonReport) Result(r check.Result) {
	if r.Status == check.Ignored {
		return
	}
	diagnostics := make([]jsonDiagnostic, len(r.Diagnostics))
	for i, d := range r.Diagnostics {
		diagnostics[i] = jsonDiagnostic{d.Severity, d.Code, d.Path.String(), d.Detail(), d.Help, d.Position.File, d.Position.Line, d.Position.Column, d.Roots}
	}
	j.list.Add(jsonResult{r.File, r.Line, r.APIVersion, r.Kind, r.Namespace, r.Name, r.Address, r.Source, r.Root, r.Status, r.Reason, diagnostics})
}

func (j *jsonReport) Finish(s check.Summary) {
	type counts struct {
		Valid     int `json:"valid"`
		Invalid   int `json:"invalid"`
		Skipped   int `json:"skipped"`
		Baselined int `json:"baselined,omitempty"`
	}
	j.list.End(fmt.Sprintf(`],"summary":%s}`, Compact(counts{s.Valid, s.Invalid, s.Skipped, s.Baselined})))
}
