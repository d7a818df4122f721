package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/check"
)

// jsonList streams the one long list of a JSON document, an item a line.
type jsonList struct {
	out     io.Writer
	opening string
	started bool
}

func (l *jsonList) add(item any) {
	separator := ","
	if !l.started {
		separator, l.started = l.opening, true
	}
	fmt.Fprintf(l.out, "%s\n%s", separator, Compact(item))
}

func (l *jsonList) end(closing string) {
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
	return bytes.TrimSuffix(text.Bytes(), []byte("\n"))
}

type jsonReport struct{ list jsonList }

type jsonResult struct {
	File        string           `json:"file"`
	Line        int              `json:"line"`
	APIVersion  string           `json:"apiVersion"`
	Kind        string           `json:"kind"`
	Namespace   string           `json:"namespace"`
	Name        string           `json:"name"`
	Address     string           `json:"address,omitempty"`
	Source      string           `json:"source,omitempty"`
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
}

func (j *jsonReport) Result(r check.Result) {
	if r.Status == check.Ignored {
		return
	}
	diagnostics := make([]jsonDiagnostic, len(r.Diagnostics))
	for i, d := range r.Diagnostics {
		diagnostics[i] = jsonDiagnostic{d.Severity, d.Code, d.Path.String(), d.Detail(), d.Help, d.Position.File, d.Position.Line, d.Position.Column}
	}
	j.list.add(jsonResult{r.File, r.Line, r.APIVersion, r.Kind, r.Namespace, r.Name, r.Address, r.Source, r.Status, r.Reason, diagnostics})
}

func (j *jsonReport) Finish(s check.Summary) {
	j.list.end(fmt.Sprintf(`],"summary":{"valid":%d,"invalid":%d,"skipped":%d}}`, s.Valid, s.Invalid, s.Skipped))
}
