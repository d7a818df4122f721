// Package report writes results in each output format.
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

// Options are for the text format.
type Options struct {
	Verbose, Colour bool
}

// Formats returns the names that New takes.
func Formats() []string { return []string{"text", "json", "junit", "sarif", "github"} }

// New returns the reporter of a format.
func New(format string, out io.Writer, options Options) (Reporter, error) {
	switch format {
	case "text":
		return &text{out: out, Options: options}, nil
	case "json":
		return &jsonReport{list: jsonList{out: out, opening: `{"results":[`}}, nil
	case "junit":
		return &junit{out: out}, nil
	case "sarif":
		return newSARIF(out), nil
	case "github":
		return github{out}, nil
	case "pretty":
		return nil, fmt.Errorf(`no output format %q: what kubeconform calls so is "text"`, format)
	}
	return nil, fmt.Errorf("no output format %q: choose one of %s", format, strings.Join(Formats(), ", "))
}

// Printable escapes what a terminal would act on, or would not show.
func Printable(text string) string {
	hidden := func(r rune) bool { return !unicode.IsGraphic(r) && r != '\u200d' } // the joiner is part of many emoji
	if !strings.ContainsFunc(text, hidden) {
		return strings.ToValidUTF8(text, "\uFFFD")
	}
	var escaped strings.Builder
	for _, r := range text {
		if hidden(r) {
			escaped.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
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

// sentence is a diagnostic in full, for the formats that have no fields for its parts.
func sentence(result check.Result, found check.Diagnostic) string {
	text := atPath(found.Path, found.Detail())
	if name := subject(result); name != "" {
		text += " (" + name + ")"
	}
	if found.Help != "" {
		text += "\nhelp: " + found.Help
	}
	return text
}

func totals(summary check.Summary) string {
	return fmt.Sprintf("%d valid, %d invalid, %d skipped", summary.Valid, summary.Invalid, summary.Skipped)
}
