package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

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
	Cluster     string           `json:"cluster,omitempty"`
	Deployer    string           `json:"deployer,omitempty"`
	Status      check.Status     `json:"status"`
	Reason      string           `json:"reason,omitempty"`
	Diagnostics []jsonDiagnostic `json:"diagnostics"`
}

type jsonDiagnostic struct {
	Severity  diag.Severity `json:"severity"`
	Code      diag.Code     `json:"code"`
	Path      string        `json:"path"`
	Message   string        `json:"message"`
	Help      string        `json:"help,omitempty"`
	File      string        `json:"file"`
	Line      int           `json:"line"`
	Column    int           `json:"column"`
	EndLine   int           `json:"endLine,omitempty"`
	EndColumn int           `json:"endColumn,omitempty"`
	Exact     bool          `json:"exact,omitempty"`
	Edits     []diag.Edit   `json:"edits,omitempty"`
	Roots     int           `json:"roots,omitempty"`
	Clusters  int           `json:"clusters,omitempty"`
}

func (j *jsonReport) Result(r check.Result) {
	if r.Status == check.Ignored {
		return
	}
	diagnostics := make([]jsonDiagnostic, len(r.Diagnostics))
	for i, d := range r.Diagnostics {
		diagnostics[i] = jsonDiagnostic{d.Severity, d.Code, d.Path.String(), d.Detail(), d.Help, d.Position.File, d.Position.Line, d.Position.Column,
			d.End.Line, d.End.Column, d.Exact, d.Edits, d.Roots, d.Clusters}
	}
	j.list.Add(jsonResult{r.File, r.Line, r.APIVersion, r.Kind, r.Namespace, r.Name, r.Address, r.Source, r.Root, r.Cluster, r.Deployer,
		r.Status, r.Reason, diagnostics})
}

func (j *jsonReport) Finish(s check.Summary) {
	type cause struct {
		Cause string `json:"cause"`
		Count int    `json:"count"`
	}
	var causes []cause
	for _, skipped := range s.SkipCauses {
		causes = append(causes, cause{skipped.Cause, skipped.Count})
	}
	type counts struct {
		Valid      int     `json:"valid"`
		Invalid    int     `json:"invalid"`
		Skipped    int     `json:"skipped"`
		Baselined  int     `json:"baselined,omitempty"`
		SkipCauses []cause `json:"skipCauses,omitempty"`
	}
	j.list.End(fmt.Sprintf(`],"summary":%s}`, Compact(counts{s.Valid, s.Invalid, s.Skipped, s.Baselined, causes})))
}
