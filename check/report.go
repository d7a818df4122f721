package check

import (
	"bytes"
	"maps"
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/report"
)

// Status is the verdict on a resource.
type Status string

// The statuses.
const (
	// Valid is for a resource that the server accepts. It may have warnings.
	Valid Status = "valid"
	// Invalid is for one that a deployer or the server refuses.
	Invalid Status = "invalid"
	// Skipped is for one that was not judged.
	Skipped Status = "skipped"
)

// Report is the answer of a check.
type Report struct {
	// Results are sorted by file and line.
	Results []Result
	Summary Summary
	// Notes tell people what was passed over, a sentence each. Their wording may change.
	Notes []string
}

// Result is the verdict on one resource, or on input that gave none.
type Result struct {
	File                              string
	Line                              int
	APIVersion, Kind, Namespace, Name string
	// Address is the resource's address in Terraform, Source the Helm template
	// that it comes from, and Root the kustomization that built it.
	Address, Source, Root string
	// Cluster is empty for the one that all else shares. Deployer is like "Kustomization flux-system/apps".
	Cluster, Deployer string
	Status            Status
	// Reason says why the resource was skipped, or judged as new.
	Reason   string
	Findings []Finding
}

// Finding is one mistake in a resource.
type Finding struct {
	Diagnostic diag.Diagnostic
	// Roots and Clusters count those that have the same fault, if several do. It is reported with the first.
	Roots, Clusters int
}

// Summary counts the results.
type Summary struct {
	Valid, Invalid, Skipped int
	// Warnings counts the findings that are no errors, and Baselined those that a baseline has taken away.
	Warnings, Baselined int
	// SkipCauses counts the skipped results by their cause, such as "not pulled".
	SkipCauses map[string]int
}

func (r *Report) add(from check.Result) {
	if from.Status == check.Ignored {
		return
	}
	result := Result{File: from.File, Line: from.Line, APIVersion: from.APIVersion, Kind: from.Kind, Namespace: from.Namespace, Name: from.Name,
		Address: from.Address, Source: from.Source, Root: from.Root, Cluster: from.Cluster, Deployer: from.Deployer, Status: Status(from.Status), Reason: from.Reason}
	for _, found := range from.Diagnostics {
		result.Findings = append(result.Findings, Finding{found.Diagnostic, found.Roots, found.Clusters})
	}
	r.Results = append(r.Results, result)
}

func (r *Report) finish(from check.Summary, problems diag.List) {
	r.Summary = Summary{Valid: from.Valid, Invalid: from.Invalid, Skipped: from.Skipped, Warnings: from.Warnings, Baselined: from.Baselined, SkipCauses: map[string]int{}}
	for _, skipped := range from.SkipCauses {
		r.Summary.SkipCauses[skipped.Cause] = skipped.Count
	}
	for _, problem := range problems {
		r.Notes = append(r.Notes, problem.Error())
	}
	r.Notes = append(r.Notes, from.Notes...)
}

// MarshalJSON writes the report as "morphcheck -o json" does.
func (r Report) MarshalJSON() ([]byte, error) {
	var text bytes.Buffer
	writer, err := report.New("json", &text, report.Options{})
	if err != nil {
		return nil, err
	}
	for _, from := range r.Results {
		result := check.Result{File: from.File, Line: from.Line, APIVersion: from.APIVersion, Kind: from.Kind, Namespace: from.Namespace, Name: from.Name,
			Address: from.Address, Source: from.Source, Root: from.Root, Cluster: from.Cluster, Deployer: from.Deployer, Status: check.Status(from.Status), Reason: from.Reason}
		for _, found := range from.Findings {
			result.Diagnostics = append(result.Diagnostics, check.Diagnostic{Diagnostic: found.Diagnostic, Roots: found.Roots, Clusters: found.Clusters})
		}
		writer.Result(result)
	}
	summary := check.Summary{Valid: r.Summary.Valid, Invalid: r.Summary.Invalid, Skipped: r.Summary.Skipped, Baselined: r.Summary.Baselined}
	for _, cause := range slices.Sorted(maps.Keys(r.Summary.SkipCauses)) {
		summary.SkipCauses = append(summary.SkipCauses, check.CauseCount{Cause: cause, Count: r.Summary.SkipCauses[cause]})
	}
	slices.SortStableFunc(summary.SkipCauses, func(a, b check.CauseCount) int { return b.Count - a.Count })
	writer.Finish(summary)
	return text.Bytes(), nil
}
