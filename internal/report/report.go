// Package report writes results in each output format. [New] returns the
// [Reporter] of one. Whatever the format, a user's text stays text in it.
package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Reporter writes the results of one run, which come in order. It ignores write
// errors, so give it a writer that keeps them, as a bufio.Writer does.
type Reporter interface {
	Result(check.Result)
	Finish(check.Summary)
}

// Options choose among the ways to write a format.
type Options struct {
	// Verbose and Colour are for text.
	Verbose, Colour bool
	// FoldRepeats makes text show once a mistake that many resources have, unless
	// Verbose is set. Findings are then held until Finish.
	FoldRepeats bool
	// FromRoot spells a path from the root of its repository, for github and sarif.
	FromRoot func(string) string
}

// Formats returns the names that New takes.
func Formats() []string { return []string{"text", "json", "junit", "sarif", "github"} }

// New returns the reporter of a format.
func New(format string, out io.Writer, options Options) (Reporter, error) {
	switch format {
	case "text":
		if options.FoldRepeats && !options.Verbose {
			return &foldedText{text: text{out: out, Options: options}, mistakes: map[mistake]*repeats{}}, nil
		}
		return &text{out: out, Options: options}, nil
	case "json":
		return &jsonReport{list: NewJSONList(out, `{"results":[`)}, nil
	case "junit":
		return &junit{out: out}, nil
	case "sarif":
		return newSARIF(out, options.FromRoot), nil
	case "github":
		return github{out, options.FromRoot}, nil
	case "pretty":
		return nil, fmt.Errorf(`no output format %q: what kubeconform calls so is "text"`, format)
	}
	return nil, fmt.Errorf("no output format %q: choose one of %s", format, strings.Join(Formats(), ", "))
}

// shortPath returns a path for people, with the middle of a very long one cut out.
func shortPath(path diag.Path) string {
	const kept = 100
	text := []rune(path.String())
	if len(text) <= 2*kept {
		return string(text)
	}
	return string(text[:kept]) + "..." + string(text[len(text)-kept:])
}

func atPath(path diag.Path, message string) string {
	if len(path) == 0 {
		return message
	}
	return shortPath(path) + ": " + message
}

// subject names a result's resource: "ServiceMonitor web", after its Terraform address.
func subject(result check.Result) string {
	const shownLength = 100
	name := strings.TrimSpace(tree.Shorten(result.Kind, shownLength) + " " + tree.Shorten(result.Name, shownLength))
	if result.Address == "" || name == "" {
		return result.Address + name
	}
	return result.Address + ", " + name
}

// context names a resource and what made it, in parentheses. Found says how many share a fault.
func context(result check.Result, found check.Diagnostic) string {
	parts := []string{subject(result)}
	if result.Source != "" {
		parts = append(parts, "from "+result.Source)
	}
	within := func(noun, name string, sharing int) {
		switch {
		case sharing > 1 && name != "":
			parts = append(parts, fmt.Sprintf("in %d %ss, such as %s", sharing, noun, name))
		case sharing > 1:
			parts = append(parts, fmt.Sprintf("in %d %ss", sharing, noun))
		case name != "":
			parts = append(parts, "in the "+noun+" "+name)
		}
	}
	if result.Deployer == "" { // which names the root
		within("root", result.Root, found.Roots)
	} else {
		parts = append(parts, "by "+result.Deployer)
	}
	within("cluster", result.Cluster, found.Clusters)
	if text := strings.TrimPrefix(strings.Join(parts, ", "), ", "); text != "" {
		return " (" + text + ")"
	}
	return ""
}

// sentence is a diagnostic in full, for the formats that have no fields for its parts.
func sentence(result check.Result, found check.Diagnostic) string {
	text := atPath(found.Path, found.Detail())
	text += context(result, found)
	if found.Help != "" {
		text += "\nhelp: " + found.Help
	}
	return text
}

func totals(summary check.Summary) string {
	text := fmt.Sprintf("%d valid, %d invalid, %d skipped", summary.Valid, summary.Invalid, summary.Skipped)
	if summary.Baselined > 0 {
		text += fmt.Sprintf(", %d in the baseline", summary.Baselined)
	}
	return text
}

// skipCauses returns a line like "skipped: 2 no schema, 1 not pulled", or nothing.
func skipCauses(summary check.Summary) string {
	if len(summary.SkipCauses) == 0 {
		return ""
	}
	counts := make([]string, len(summary.SkipCauses))
	for i, skipped := range summary.SkipCauses {
		counts[i] = fmt.Sprintf("%d %s", skipped.Count, skipped.Cause)
	}
	return Printable("skipped: "+strings.Join(counts, ", ")) + "\n"
}
