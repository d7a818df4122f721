// Package report writes results in each output format. [New] returns the
// [Reporter] of one. Whatever the format, a user's text stays text in it.
package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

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
	// FromRoot spells a path from the root of its repository, for github and sarif.
	FromRoot func(string) string
}

// Formats returns the names that New takes.
func Formats() []string { return []string{"text", "json", "junit", "sarif", "github"} }

// New returns the reporter of a format.
func New(format string, out io.Writer, options Options) (Reporter, error) {
	switch format {
	case "text":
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

// Printable escapes what a terminal would act on, or would not show.
func Printable(text string) string {
	if !strings.ContainsFunc(text, isHidden) {
		return strings.ToValidUTF8(text, "\uFFFD")
	}
	var escaped strings.Builder
	for _, r := range text {
		if isHidden(r) {
			escaped.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

func isHidden(r rune) bool { return !unicode.IsGraphic(r) && r != '\u200d' } // the joiner is part of many emoji

// Note is Printable for a note, whose later lines are the indented rows of a table.
func Note(note string) string {
	lines := strings.Split(note, "\n  ")
	for i, line := range lines {
		lines[i] = Printable(line)
	}
	return strings.Join(lines, "\n  ")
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

// context names a resource and what made it, in parentheses. Roots is the number that share a fault.
func context(result check.Result, roots int) string {
	parts := []string{subject(result)}
	if result.Source != "" {
		parts = append(parts, "from "+result.Source)
	}
	if roots > 1 {
		parts = append(parts, fmt.Sprintf("in %d roots, such as %s", roots, result.Root))
	} else if result.Root != "" {
		parts = append(parts, "in the root "+result.Root)
	}
	if text := strings.TrimPrefix(strings.Join(parts, ", "), ", "); text != "" {
		return " (" + text + ")"
	}
	return ""
}

// sentence is a diagnostic in full, for the formats that have no fields for its parts.
func sentence(result check.Result, found check.Diagnostic) string {
	text := atPath(found.Path, found.Detail())
	text += context(result, found.Roots)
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
