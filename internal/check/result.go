package check

import (
	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Status is the verdict on a resource.
type Status string

// The statuses. Ignored is that of a file with no resource, and is not counted.
const (
	Valid   Status = "valid"
	Invalid Status = "invalid"
	Skipped Status = "skipped"
	Ignored Status = "ignored"
)

// Result is the verdict on a resource, or on a document that could not be read.
type Result struct {
	File                              string
	Line                              int
	APIVersion, Kind, Namespace, Name string
	// Address is the resource's address in Terraform.
	Address string
	// Source is the template that Helm made the document from.
	Source string
	Status Status
	// Reason says why a resource was skipped or a file ignored.
	Reason      string
	Diagnostics []Diagnostic

	// Value is nil if nothing could be read, and Schema if none was found.
	Value  *tree.Value
	Schema *kinds.Handle
	// Written is Value before placeholders and encrypted values became unknown.
	// It is nil where that makes no difference.
	Written *tree.Value

	skip skipCause
}

// LacksCRD reports whether the resource was skipped because no CRD defines its kind.
func (result *Result) LacksCRD() bool { return result.skip == skippedForNoSchema }

// IsSkippedOnRequest reports whether the resource matches --skip.
func (result *Result) IsSkippedOnRequest() bool { return result.skip == skippedOnRequest }

// skipCause sorts skipped resources for the notes of a summary.
type skipCause uint8

const (
	notSkipped skipCause = iota
	skippedOnRequest
	skippedForNoSchema
	skippedAsUnknown
)

// Diagnostic is a diagnostic with the text that it points at.
type Diagnostic struct {
	diag.Diagnostic
	// Excerpt is nil where the text may hold a secret.
	Excerpt *Excerpt
}

// Summary counts the results of a run.
type Summary struct {
	Valid, Invalid, Skipped int
	Warnings                int
	// Notes tell what was passed over, a sentence each.
	Notes []string
}

// Total returns the number of results, ignored files aside.
func (s Summary) Total() int { return s.Valid + s.Invalid + s.Skipped }
