package check

import (
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/render"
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

	// Old is the object that the resource updates, if any.
	Old *tree.Value
	// Stored is what the server would store, under Options.DryRun. Its secrets are not hidden yet.
	Stored *tree.Value
	// Baselined is the number of diagnostics that a baseline has taken away.
	Baselined int

	skip          render.Skip
	ambiguousBase bool
}

// LacksCRD reports whether the resource was skipped because no CRD defines its kind.
func (result *Result) LacksCRD() bool {
	return result.skip == render.NoSchema && result.Status == Skipped
}

// IsUnreadable reports whether the result stands for input that could not be read or built.
func (result *Result) IsUnreadable() bool {
	return result.Value == nil && result.Schema == nil && result.Status == Invalid
}

// IsNotBuilt reports whether the result stands for a kustomization or a chart that could not be built offline.
func (result *Result) IsNotBuilt() bool { return result.skip == render.NotBuilt }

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

// result turns the verdict on a resource into what is reported.
func (r *Run) result(resource *render.Resource, verdict render.Verdict) Result {
	result := Result{
		File: resource.Pos.Position().File, Line: int(resource.Pos.Line),
		APIVersion: verdict.APIVersion, Kind: verdict.Kind,
		Namespace: shown(verdict.Value, "metadata", "namespace"), Name: shown(verdict.Value, "metadata", "name"),
		Address: resource.Address, Source: resource.Template, Root: resource.Root,
		Status: Valid, Reason: verdict.Reason, skip: verdict.Skip,
		Value: verdict.Value, Schema: verdict.Schema, Written: verdict.Written, Old: verdict.Old, ambiguousBase: verdict.AmbiguousBase,
		Stored: verdict.Stored,
	}
	if verdict.AmbiguousBase {
		result.Reason = "judged as new, since the base has different objects of this name"
	}
	if verdict.Skip == render.NotForCluster {
		result.Status = Ignored
	} else if verdict.Schema == nil {
		result.Status = Skipped
	}
	r.report(&result, resource, findings.Sorted(verdict.Diagnostics))
	if resource.IsPatch {
		result.Value = nil
	}
	return result
}

// report adds to a result the diagnostics that neither a flag nor a comment drops.
func (r *Run) report(result *Result, resource *render.Resource, found diag.List) {
	if len(found) == 0 {
		return
	}
	var lines *source.Lines
	if resource.Excerpts != nil {
		lines = resource.Excerpts()
	}
	comments := newComments(resource, result.Value)
	for _, diagnostic := range found {
		if r.filters.ignores(diagnostic) || comments.ignores(diagnostic) {
			continue
		}
		if diagnostic.Severity == diag.Error {
			result.Status, result.Reason = Invalid, ""
		}
		if diagnostic.Code == diag.CodeUnknownField && diagnostic.Help == "" && result.Schema != nil {
			diagnostic.Help = r.fieldHelp(result.Schema, diagnostic)
		}
		if resource.Spell != nil {
			diagnostic = resource.Spell(diagnostic)
		}
		diagnostic.Path = WithShortKeys(diagnostic.Path)
		result.Diagnostics = append(result.Diagnostics, Diagnostic{Diagnostic: diagnostic, Excerpt: lines.Excerpt(diagnostic.Position)})
	}
}

func (result *Result) hasErrors() bool {
	return slices.ContainsFunc(result.Diagnostics, func(found Diagnostic) bool { return found.Severity == diag.Error })
}

// A generator of kustomize ends a name with a hash of the content, in these letters.
const (
	hashLength  = 10
	hashLetters = "2456789bcdfghkmt"
)

// StableName returns the name without the hash that kustomize adds to a generated ConfigMap or Secret.
func (result *Result) StableName() string {
	cut := len(result.Name) - hashLength - 1
	if result.Kind != "ConfigMap" && result.Kind != "Secret" || cut < 1 || result.Name[cut] != '-' || strings.Trim(result.Name[cut+1:], hashLetters) != "" {
		return result.Name
	}
	return result.Name[:cut]
}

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
