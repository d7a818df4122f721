// Package diag holds morphcheck's findings as plain data: what is wrong, at
// which field, at which place in a file, and how to fix it.
package diag

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// Severity says whether a diagnostic makes a manifest invalid.
type Severity string

const (
	// Error marks what the API server refuses.
	Error Severity = "error"
	// Warning marks what only one of create and server-side apply refuses,
	// data that is silently lost, and deprecated APIs.
	Warning Severity = "warning"
)

// Code names a kind of mistake. Codes are stable; later releases may add more.
type Code string

// The codes, each described in docs/diagnostics.md.
const (
	CodeSyntax        Code = "syntax"
	CodeDuplicateKey  Code = "duplicate-key"
	CodeUnknownField  Code = "unknown-field"
	CodeType          Code = "type"
	CodeRequired      Code = "required"
	CodeValue         Code = "value"
	CodeCEL           Code = "cel"
	CodeRemovedAPI    Code = "removed-api"
	CodeDeprecatedAPI Code = "deprecated-api"
	CodeMissingSchema Code = "missing-schema"
	CodeTerraform     Code = "terraform"
	CodeImmutable     Code = "immutable"
	CodeServerWarning Code = "server-warning"
	CodePodSecurity   Code = "pod-security"
	CodePolicy        Code = "policy"
	CodeKustomize     Code = "kustomize"
	CodeHelm          Code = "helm"
	CodeDuplicate     Code = "duplicate-resource"
	CodeFlux          Code = "flux"
	CodeArgoCD        Code = "argo-cd"
	CodeUnusedValue   Code = "unused-value"
	CodeReference     Code = "reference"
	CodeDataLoss      Code = "data-loss"
	CodeCRDChange     Code = "crd-change"
	CodeCannotWork    Code = "cannot-work"
)

// Position is a place in a file. Lines and columns count from 1, columns in
// characters. It is zero for a value that came from no file.
type Position struct {
	File   string
	Line   int
	Column int
}

// String returns "file:line:column", without the parts that are not known.
func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Diagnostic is one mistake.
type Diagnostic struct {
	Severity Severity
	Code     Code
	// Path leads from the resource to the field. It is empty for the resource
	// as a whole.
	Path     Path
	Position Position
	// Message says what was found and what was expected. Its wording may change.
	Message string
	// Suggestion is the name or value that was probably meant, if any.
	Suggestion string
	// Help says how to fix the mistake, where the message does not.
	Help string

	// End is the place after the last character that the finding marks, on the line
	// of Position. It is zero unless the file's text was at hand, as it is for a check.
	End Position
	// Exact is set if the text from Position to End spells the key or the value that
	// is wrong. Otherwise the place is only near it, as for a field that is missing.
	Exact bool
	// Edits together mend the mistake, where it has one right fix.
	Edits []Edit
}

// Edit replaces the text from Start up to End, which are equal for an insertion.
type Edit struct {
	Start, End Position
	Text       string
}

const suggestionStart = "; did you mean "

// Detail returns the message with its suggestion.
func (d Diagnostic) Detail() string {
	if d.Suggestion == "" {
		return d.Message
	}
	return d.Message + suggestionStart + strconv.Quote(d.Suggestion) + "?"
}

// Error returns one line: the position, the path and the detail.
func (d Diagnostic) Error() string {
	text := d.Detail()
	if len(d.Path) > 0 {
		text = d.Path.String() + ": " + text
	}
	if place := d.Position.String(); place != "" {
		text = place + ": " + text
	}
	return text
}

// List holds the diagnostics of one call, in source order.
type List []Diagnostic

// HasErrors reports whether any diagnostic is more than a warning.
func (l List) HasErrors() bool {
	return slices.ContainsFunc(l, func(d Diagnostic) bool { return d.Severity == Error })
}

// Err joins the errors, a line each. It is nil if there are only warnings.
func (l List) Err() error {
	var found []error
	for _, d := range l {
		if d.Severity == Error {
			found = append(found, d)
		}
	}
	return errors.Join(found...)
}
