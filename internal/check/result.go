package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/deploy"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/server/celeval"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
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
	// Root is the folder of the kustomization that built the resource.
	Root string
	// Cluster is empty for the one that all else shares. Deployer is like "Kustomization flux-system/apps".
	Cluster, Deployer string
	Status            Status
	// Reason says why a resource was skipped or judged as new, or a file ignored.
	Reason      string
	Diagnostics []Diagnostic

	// Value is nil if nothing could be read, and Schema if none was found.
	Value  *tree.Value
	Schema *kinds.Handle
	// Written is Value before placeholders and encrypted values became unknown.
	// It is nil where that makes no difference.
	Written *tree.Value

	// Old is the object that the resource updates, if any. If IsReplaced is set, that is deleted first.
	Old        *tree.Value
	IsReplaced bool
	// IsCreateOnly is set if its deployer leaves alone an object that exists.
	IsCreateOnly bool
	// Stored is what the server would store, under Options.DryRun. Its secrets are not hidden yet.
	Stored *tree.Value
	// Baselined is the number of diagnostics that a baseline has taken away.
	Baselined int

	skip render.Skip
	// asNew says why it was not judged as an update, and cost is what its CEL rules took.
	asNew string
	cost  celeval.Cost
	// isUnfollowed is set on a deployer whose own objects are not rendered.
	isUnfollowed bool
	// registry is the one that has its schema.
	registry *kinds.Registry
	// referrer is set while its references are yet to be matched.
	referrer *referrer
}

// Origin names the deployer and the cluster of a result, or is empty if it has neither.
func (result *Result) Origin() string {
	var parts []string
	if result.Deployer != "" {
		parts = append(parts, result.Deployer)
	}
	if result.Cluster != "" {
		parts = append(parts, "cluster "+result.Cluster)
	}
	return strings.Join(parts, ", ")
}

// LacksCRD reports whether the resource was skipped because no CRD defines its kind.
func (result *Result) LacksCRD() bool {
	return result.skip == render.NoSchema && result.Status == Skipped
}

// IsUnreadable reports whether the result stands for input that could not be read or built.
func (result *Result) IsUnreadable() bool {
	return result.Value == nil && result.Schema == nil && result.Status == Invalid
}

// IsNotBuilt reports whether the result stands for objects that could not be rendered offline.
func (result *Result) IsNotBuilt() bool {
	return result.Value == nil && result.Status == Skipped && result.skip != render.NotSkipped && result.skip != render.OnRequest
}

// IsSkippedOnRequest reports whether the resource matches --skip.
func (result *Result) IsSkippedOnRequest() bool { return result.skip == render.OnRequest }

// Diagnostic is a diagnostic with the text that it points at.
type Diagnostic struct {
	diag.Diagnostic
	// Excerpt is nil where the text may hold a secret.
	Excerpt *source.Excerpt
	// Roots is the number of kustomize roots that have this fault, if several do.
	Roots int
	// Clusters is the number of clusters that have this fault, if several do.
	Clusters int
}

// result turns the verdict on a resource into what is reported. It reports false if there is nothing to say.
func (r *Run) result(from origin, verdict render.Verdict) (Result, bool) {
	named, start := cmp.Or(verdict.Value, from.About), from.Pos.Position()
	if r.isPulled(from.Resource, start) {
		start = from.Anchor.Position()
	}
	result := Result{
		File: start.File, Line: start.Line, APIVersion: verdict.APIVersion, Kind: verdict.Kind,
		Namespace: shown(named, "metadata", "namespace"), Name: shown(named, "metadata", "name"),
		Address: from.Address, Source: from.Template, Root: from.Root, Cluster: from.member.Cluster, Deployer: from.member.Deployer.String(),
		Status: Valid, Reason: verdict.Reason, skip: verdict.Skip, asNew: verdict.AsNew, registry: verdict.Registry,
		Value: verdict.Value, Schema: verdict.Schema, Written: verdict.Written, Old: verdict.Old, IsReplaced: verdict.IsReplaced, Stored: verdict.Stored,
		IsCreateOnly: from.Recreate == render.CreateOnly,
	}
	if result.Name == "" && named.Dig("metadata", "name").IsUnknown() {
		result.Name = cmp.Or(from.Name, shown(from.Value, "metadata", "name"))
	}
	if r.options.NoKustomize || from.Address != "" || from.member.File.Path == "" {
		result.isUnfollowed = from.member.Deployer == nil && verdict.Skip != render.OnRequest && roleOf(verdict.Value) >= deploy.Release
	}
	if verdict.AsNew != "" {
		result.Reason = "judged as new, since " + verdict.AsNew
	}
	// A deployer's warning has a result of its own, which counts for as little as the warning does.
	isRemark := from.Value == nil && (from.About != nil || from.Warnings != nil) && verdict.Skip == render.NotSkipped && !verdict.Diagnostics.HasErrors()
	if verdict.Skip == render.NotForCluster {
		result.Status = Ignored
	} else if verdict.Schema == nil && !isRemark {
		result.Status = Skipped
	}
	r.report(&result, from, findings.Sorted(slices.Clone(verdict.Diagnostics)))
	if from.IsPatch {
		result.Value = nil
	}
	return result, len(result.Diagnostics) > 0 || !isRemark && !r.isExcluded(from.Resource, start)
}

func (r *Run) isPulled(resource *render.Resource, position diag.Position) bool {
	held := r.side.workspace
	return resource.Anchor.File != nil && (position.File == "" || held.IsPulled(held.Canonical(position.File)))
}

// isExcluded reports whether a position of a built resource is in a file that --exclude covers.
func (r *Run) isExcluded(resource *render.Resource, position diag.Position) bool {
	return len(r.options.Exclude) > 0 && len(resource.Sources) > 0 && r.side.files.Excludes(r.side.workspace.Canonical(position.File))
}

// report adds to a result the diagnostics that neither a flag nor a comment drops, each where a person would fix it.
func (r *Run) report(result *Result, from origin, found diag.List) {
	if len(found) == 0 {
		return
	}
	resource, kept := from.Resource, make(diag.List, 0, len(found))
	var lines *source.Lines
	if resource.Excerpts != nil {
		lines = resource.Excerpts()
	}
	for _, diagnostic := range found {
		if r.filters.ignores(diagnostic) || isCommentedOut(resource, diagnostic) {
			continue
		}
		diagnostic, holds := r.relocate(resource, diagnostic)
		if !holds || isCommentedOut(resource, diagnostic) || r.isExcluded(resource, diagnostic.Position) {
			continue
		}
		if diagnostic.Severity == diag.Error {
			result.Status, result.Reason = Invalid, ""
		}
		if diagnostic.Code == diag.CodeUnknownField && diagnostic.Help == "" && result.Schema != nil {
			diagnostic.Help = r.fieldHelp(result, diagnostic)
		}
		kept = append(kept, diagnostic)
	}
	if r.options.Marks && len(kept) > 0 {
		r.mark(from, kept)
	}
	for _, diagnostic := range kept {
		if !diagnostic.Exact {
			diagnostic.Edits = nil // what a renderer has proposed is not placed
		}
		if resource.Spell != nil {
			diagnostic = resource.Spell(diagnostic)
		}
		diagnostic.Path, diagnostic.Message = WithShortKeys(diagnostic.Path), render.Readable(diagnostic.Message)
		shown := Diagnostic{Diagnostic: diagnostic}
		if resource.Hides == nil || !resource.Hides(diagnostic.Position) {
			shown.Excerpt = lines.Excerpt(diagnostic.Position)
		}
		result.Diagnostics = append(result.Diagnostics, shown)
	}
}

// relocate moves a finding to the value behind it, and out of the cache. It reports false for one that does not hold.
func (r *Run) relocate(resource *render.Resource, found diag.Diagnostic) (_ diag.Diagnostic, holds bool) {
	if resource.Relocate != nil {
		if found, holds = resource.Relocate(found); !holds {
			return found, false
		}
	}
	if at := found.Position; r.isPulled(resource, at) {
		if found.Position = resource.Anchor.Position(); at.File != "" {
			found.Message += fmt.Sprintf(" (at line %d of the pulled %s)", at.Line, r.side.workspace.PulledName(at.File))
		}
	}
	return found, true
}

// isCommentedOut looks for an ignore comment where a finding stands. Only a Terraform block answers for what
// it takes from elsewhere, such as a local, so a comment above one covers all that the block makes.
func isCommentedOut(resource *render.Resource, found diag.Diagnostic) bool {
	return resource.Lines.Ignores(found.Position, found.Code) || resource.Address != "" && resource.Lines.IgnoresBelow(resource.Pos.Position(), found.Code)
}

func (result *Result) hasErrors() bool {
	return slices.ContainsFunc(result.Diagnostics, func(found Diagnostic) bool { return found.Severity == diag.Error })
}

// StableName returns the name without the hash that kustomize adds to a generated ConfigMap or Secret.
func (result *Result) StableName() string { return object.StableName(result.Kind, result.Name) }

// Every finding below a key repeats it. A path keeps keys as long as the longest
// valid label key until it has used its room, and short ones after that.
const (
	longestKey = 317
	pathRoom   = 1024
	crowdedKey = 24
)

// WithShortKeys returns a path for output, with keys of no sensible length cut.
func WithShortKeys(path diag.Path) diag.Path {
	used, shortened := 0, path
	for i, step := range path {
		key, _ := step.Key()
		limit := longestKey
		if used > pathRoom {
			limit = crowdedKey
		}
		if len(key) > limit {
			if &shortened[0] == &path[0] {
				shortened = slices.Clone(path)
			}
			key = tree.Shorten(key, limit)
			shortened[i] = diag.Key(key)
		}
		used += len(key)
	}
	return shortened
}
