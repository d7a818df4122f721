// Package render is the one interface between a check and what it reads.
//
// [Find] lists the files below some paths. Each [Input] in turn then claims
// those that are its own, and later cuts them into batches of resources, which
// package check judges on all cores. The packages below this one implement it
// for plain YAML and JSON, Terraform, kustomize and Helm.
package render

import (
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// An Input turns files of one sort into resources.
type Input interface {
	// Claim takes its files among the unclaimed ones, sets aside those that must
	// not be read by themselves, and adds the CRDs that it finds to schemas. An
	// error means that the check cannot run.
	Claim(files *Files, schemas *load.Catalog) error
	// Split submits the work on a file that it has claimed, in order. It may be
	// called more than once. An error means that the file cannot be read.
	Split(file *File, submit func(Batch)) error
}

// A Batch is a share of a file's work. Batches run side by side.
type Batch func() []Resource

// Resource is an object to be judged, or a piece of input that should have been one.
type Resource struct {
	// Pos is where the object starts, or the block that makes it.
	Pos tree.Pos
	// Address is its address in Terraform, Template the Helm template that it was
	// rendered from, and Root the folder of the kustomization that built it.
	Address, Template, Root string

	// Value is nil if nothing could be read.
	Value *tree.Value
	// Found is what reading has found.
	Found diag.List
	// Decide, if set, gives the verdict in place of one call of judge on Value.
	Decide func(judge Judge) Verdict
	// Spell, if set, words a diagnostic as the resource is written. It comes last, since filters and comments take the API's path.
	Spell func(diag.Diagnostic) diag.Diagnostic
	// WarnIfRepeated asks for a warning if an earlier resource of the file is the same object.
	WarnIfRepeated bool
	// IsPatch is set if Value holds only some fields of an object, and so stands for none.
	IsPatch bool

	// Lines is where comments are looked for. Excerpts is called only if there is
	// something to show. Either may be nil, and so may the result of Excerpts.
	Lines    *source.Lines
	Excerpts func() *source.Lines
}

// A Judge gives the server's verdict on one value, under the flags of the run. It is safe for concurrent use.
type Judge func(Request) Verdict

// Request is what a client is about to send.
type Request struct {
	Value *tree.Value
	// Old is the stored object, if the input knows it. Otherwise --base is asked.
	Old *tree.Value
	// Create is set if the object is certainly new, so that --base is not asked.
	Create bool
	// Found is what reading Value has found, which joins the verdict.
	Found diag.List
	// Client is nil for kubectl, which sends as --apply says.
	Client *client.Client
}

// Verdict is the answer to a Request, before --ignore has dropped anything.
type Verdict struct {
	APIVersion, Kind string
	// Value is what was judged, and Written what the request had, if that differs.
	Value, Written *tree.Value
	// Schema is nil if the value was not judged. Skip and Reason then say why.
	Schema      *kinds.Handle
	Skip        Skip
	Reason      string
	Diagnostics diag.List
	// Old is the object that the value updates. AmbiguousBase is set if it was
	// judged as new, since the base has different objects of its name.
	Old           *tree.Value
	AmbiguousBase bool
	// Stored is what the server would store, if the run asks for that.
	Stored *tree.Value
}

// Skip says why a resource was not judged.
type Skip uint8

// The causes. With an error among its diagnostics a resource is invalid, not skipped.
const (
	NotSkipped Skip = iota
	// OnRequest is for a kind that matches --skip.
	OnRequest
	// NoSchema is for a custom kind that no source defines.
	NoSchema
	// Unknown is for an object of which too little is known offline.
	Unknown
	// NotForCluster is for the configuration of another tool, which is not counted.
	NotForCluster
	// NotBuilt is for a kustomization or a chart that needs what a check does not have.
	NotBuilt
)

// Start returns the first place in a file.
func Start(file string) tree.Pos { return tree.Pos{File: &file, Line: 1, Column: 1} }

// Failure returns a resource that stands for one error.
func Failure(code diag.Code, pos tree.Pos, message string) Resource {
	return Resource{Pos: pos, Found: diag.List{{Severity: diag.Error, Code: code, Position: pos.Position(), Message: message}}}
}

// Moved returns a value that was read from made-up text, with each position mapped to a real one.
func Moved(value *tree.Value, place func(tree.Pos) tree.Pos) *tree.Value {
	return value.Rewrite(func(inner *tree.Value) *tree.Value {
		if inner.Kind() == tree.Object {
			fields := slices.Clone(inner.Fields())
			for i := range fields {
				fields[i].Pos = place(fields[i].Pos)
			}
			inner = inner.WithFields(fields)
		}
		return inner.At(place(inner.Pos()))
	})
}
