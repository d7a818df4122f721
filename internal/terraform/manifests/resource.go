// Package manifests turns the instances of Terraform code, and the resources of
// a plan, into what their providers will send: the manifests that each may have,
// the row of package client that sends them, and the object that they update.
// Code and plans go through the same steps, and differ only in where arguments come from.
package manifests

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/typed"
)

// Resource is one instance of a resource block, or a module block or a local that fails.
type Resource struct {
	// Block is Address without keys.
	Address, Block string
	// File is the absolute path of the file with the block, and Pos its place.
	File string
	Pos  tree.Pos

	Client client.Client
	// Type is set for a typed resource of hashicorp/kubernetes.
	Type *typed.Type
	// IsRelease is set for a helm_release. It has no Values, and a Release unless its arguments are unknown.
	IsRelease bool
	Release   *Release
	// Values are the manifests that it may have: one, or more if a condition is unknown.
	Values []*tree.Value
	// Certain is the first of Values with unknowns in place of all that may be
	// overridden. It is nil if that is not the only one on all branches.
	Certain *tree.Value
	// WriteOnly is manifest_wo, which is to be merged into each of Values. It may be nil.
	WriteOnly *tree.Value
	// Old is the object that a plan updates. Create is set if it updates none, whatever the cluster holds.
	Old    *tree.Value
	Create bool
	// Uncertain is set if the instance may not exist, and Absent if it does not with the values at hand.
	Uncertain, Absent bool

	// PreventsDestroy and IgnoresChanges stand for its lifecycle. KeepsObject is set if destroying it leaves its object.
	PreventsDestroy, IgnoresChanges, KeepsObject bool
	// Lost is set if the resource stands only for a warning that a plan destroys this object.
	Lost *tree.Value

	// APIVersion and Kind are set if they are all that is known.
	APIVersion, Kind string
	// Reason says why the manifest, or its kind, is unknown.
	Reason string
	// Unread says which attributes of a typed resource are not in Values. It is empty if all are.
	Unread string
	// Diagnostics are those of evaluation. PastLimit is set if one is about a limit,
	// and Unavoidable if no other value of a variable would take them away.
	Diagnostics            diag.List
	PastLimit, Unavoidable bool
	// Sensitive is set if its source must not be shown.
	Sensitive bool
	// Documents are the files that its manifests are written in, as positions name them.
	Documents []string

	// attributes are those of a typed resource, for each of Values.
	attributes []*tree.Value
	// declared holds the types of the unknowns in Values that have one.
	declared map[*tree.Value]cty.Type
	// tolerated holds the codes of errors that the block's other arguments let pass.
	tolerated []diag.Code
	claim     claim
}

// Tolerates reports whether the block's other arguments make an error of this code a warning.
func (r *Resource) Tolerates(code diag.Code) bool { return slices.Contains(r.tolerated, code) }

func (r *Resource) explain(what string, why *partial.Cause) {
	if why != nil {
		what += ": " + why.Message
	}
	r.Reason = cmp.Or(r.Reason, what)
}

func (r *Resource) noteDocument(pos tree.Pos) {
	if name := pos.Position().File; name != "" && !slices.Contains(r.Documents, name) {
		r.Documents = append(r.Documents, name)
	}
}

// reportAll reports the failures that made parts of a manifest unknown.
func (r *Resource) reportAll(manifest *partial.Value) {
	r.reportParts(manifest, manifest.TextAt("kind") != "")
}

// reportParts is told whether the parts only fill fields of an object whose kind is known.
func (r *Resource) reportParts(manifest *partial.Value, fillFields bool) {
	if !manifest.Cause().IsReported() {
		return
	}
	seen := map[*partial.Cause]bool{}
	var visit func(*partial.Value)
	visit = func(v *partial.Value) {
		why := v.Cause()
		if !why.IsReported() {
			return
		}
		for _, part := range v.Parts() {
			visit(part)
		}
		if !seen[why] {
			seen[why] = true
			r.report(why, r.Uncertain, fillFields)
		}
	}
	visit(manifest)
}

// report only warns of a missing file that may not be needed, or that fills a field. Such a
// file is often a secret or made by a script, and absent from a fresh checkout on purpose.
func (r *Resource) report(why *partial.Cause, uncertain, fillsField bool) {
	if !why.IsReported() || why.NeedsInstance && uncertain {
		return
	}
	found := why.Diagnostic
	if why.MissingFile && (uncertain || fillsField) {
		found.Severity = diag.Warning
	}
	if !fillsField {
		r.noteDocument(why.Document)
	}
	r.PastLimit, r.Unavoidable = r.PastLimit || why.PastLimit, r.Unavoidable || why.Certain
	r.Sensitive = r.Sensitive || why.Document != tree.Pos{} // text that cannot be parsed may be a Secret's
	r.Diagnostics = append(r.Diagnostics, found)
}
