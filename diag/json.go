package diag

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
)

// jsonDiagnostic is the form that "morphcheck -o json" prints, whose keys must not change.
type jsonDiagnostic struct {
	Severity  Severity `json:"severity"`
	Code      Code     `json:"code"`
	Path      Path     `json:"path"`
	Message   string   `json:"message"`
	Help      string   `json:"help,omitempty"`
	File      string   `json:"file"`
	Line      int      `json:"line"`
	Column    int      `json:"column"`
	EndLine   int      `json:"endLine,omitempty"`
	EndColumn int      `json:"endColumn,omitempty"`
	Exact     bool     `json:"exact,omitempty"`
	Edits     []Edit   `json:"edits,omitempty"`
}

type jsonEdit struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"endLine"`
	EndColumn int    `json:"endColumn"`
	Text      string `json:"text"`
}

// MarshalJSON writes the edit with the keys that a diagnostic has for its place, and "text".
func (e Edit) MarshalJSON() ([]byte, error) {
	return marshal(jsonEdit{e.Start.File, e.Start.Line, e.Start.Column, e.End.Line, e.End.Column, e.Text})
}

// UnmarshalJSON reads what MarshalJSON writes.
func (e *Edit) UnmarshalJSON(text []byte) error {
	var read *jsonEdit
	if err := json.Unmarshal(text, &read); err != nil || read == nil {
		return err
	}
	*e = Edit{Position{read.File, read.Line, read.Column}, Position{read.File, read.EndLine, read.EndColumn}, read.Text}
	return nil
}

// MarshalJSON writes the diagnostic as "morphcheck -o json" does: the path as
// text, the Detail as "message", and the position as "file", "line" and "column".
func (d Diagnostic) MarshalJSON() ([]byte, error) {
	return marshal(jsonDiagnostic{d.Severity, d.Code, d.Path, d.Detail(), d.Help, d.Position.File, d.Position.Line, d.Position.Column,
		d.End.Line, d.End.Column, d.Exact, d.Edits})
}

func marshal(data any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // the caller's encoder decides
	err := encoder.Encode(data)
	return bytes.TrimSpace(text.Bytes()), err
}

// UnmarshalJSON reads what MarshalJSON and the command write.
func (d *Diagnostic) UnmarshalJSON(text []byte) error {
	var read *jsonDiagnostic
	if err := json.Unmarshal(text, &read); err != nil || read == nil {
		return err
	}
	*d = Diagnostic{Severity: read.Severity, Code: read.Code, Path: read.Path, Help: read.Help,
		Position: Position{File: read.File, Line: read.Line, Column: read.Column}, Exact: read.Exact, Edits: read.Edits}
	if read.EndLine > 0 {
		d.End = Position{File: read.File, Line: read.EndLine, Column: read.EndColumn}
	}
	d.Message, d.Suggestion = splitDetail(read.Message)
	return nil
}

// splitDetail undoes Detail.
func splitDetail(detail string) (message, suggestion string) {
	start := strings.LastIndex(detail, suggestionStart+`"`)
	if start < 0 {
		return detail, ""
	}
	suggestion, _ = strconv.Unquote(strings.TrimSuffix(detail[start+len(suggestionStart):], "?"))
	if split := (Diagnostic{Message: detail[:start], Suggestion: suggestion}); split.Detail() == detail {
		return split.Message, suggestion
	}
	return detail, ""
}
