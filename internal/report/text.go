package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/check"
)

// Colour is a terminal's code for a style.
type Colour string

// The styles in use.
const (
	Bold   Colour = "1"
	Red    Colour = "1;31"
	Green  Colour = "1;32"
	Yellow Colour = "1;33"
	Blue   Colour = "1;34"
)

// Paint returns text in a colour, if colour is on.
func (o Options) Paint(colour Colour, text string) string {
	if !o.Colour || text == "" {
		return text
	}
	return "\x1b[" + string(colour) + "m" + text + "\x1b[0m"
}

type text struct {
	out io.Writer
	Options
	// listing is set after a line of --verbose, which a blank line should end.
	listing bool
}

func (t *text) Result(result check.Result) {
	for _, found := range result.Diagnostics {
		t.endListing()
		t.diagnostic(t.out, result, found)
		fmt.Fprintln(t.out)
	}
	if !t.Verbose || result.Status == check.Invalid {
		return
	}
	line := result.File
	if result.Status != check.Ignored {
		line += ":" + strconv.Itoa(result.Line) + context(result, check.Diagnostic{})
	}
	if result.Reason != "" {
		line += ": " + result.Reason
	}
	colour := map[check.Status]Colour{check.Valid: Green, check.Skipped: Yellow, check.Ignored: Blue}[result.Status]
	fmt.Fprintln(t.out, t.Paint(colour, fmt.Sprintf("%-7s", result.Status)), Printable(line))
	t.listing = true
}

func (t *text) endListing() {
	if t.listing {
		fmt.Fprintln(t.out)
	}
	t.listing = false
}

func (t *text) diagnostic(out io.Writer, result check.Result, found check.Diagnostic) {
	colour := Red
	if found.Severity == diag.Warning {
		colour = Yellow
	}
	message := found.Message
	if found.Excerpt == nil {
		message = found.Detail()
	}
	number := strconv.Itoa(found.Position.Line)
	margin := strings.Repeat(" ", len(number))
	bar := t.Paint(Blue, "|")

	fmt.Fprintf(out, "%s: %s\n", t.Paint(colour, fmt.Sprintf("%s[%s]", found.Severity, found.Code)), t.Paint(Bold, Printable(atPath(found.Path, message))))
	fmt.Fprintf(out, "%s%s %s\n", margin, t.Paint(Blue, "-->"), Printable(found.Position.String()+context(result, found)))
	if found.Excerpt != nil {
		before, from := displayed(found.Excerpt.Before), displayed(found.Excerpt.From)
		carets := strings.Repeat("^", max(uniseg.StringWidth(token(from)), 1))
		if found.Suggestion != "" {
			carets += " did you mean " + Printable(strconv.Quote(found.Suggestion)) + "?"
		}
		fmt.Fprintf(out, "%s %s\n", margin, bar)
		fmt.Fprintf(out, "%s %s %s\n", t.Paint(Blue, number), bar, Printable(before+from))
		fmt.Fprintf(out, "%s %s %s%s\n", margin, bar, strings.Repeat(" ", uniseg.StringWidth(before)), t.Paint(colour, carets))
	}
	if found.Help != "" {
		fmt.Fprintf(out, "%s %s help: %s\n", margin, t.Paint(Blue, "="), Printable(found.Help))
	}
}

// displayed gives tabs a fixed width, so that carets line up wherever the tab stops are.
func displayed(source string) string { return Printable(strings.ReplaceAll(source, "\t", "    ")) }

// token returns the key or the scalar that a line starts with.
func token(line string) string {
	if strings.HasPrefix(line, `"`) {
		if quoted, err := strconv.QuotedPrefix(line); err == nil {
			return quoted
		}
	}
	if strings.HasPrefix(line, "{") || strings.HasPrefix(line, "[") || strings.HasPrefix(line, " ") {
		return line[:1]
	}
	end := len(line)
	for _, stop := range [...]string{": ", " #", " =", ", ", `,"`, "}", "]"} {
		if i := strings.Index(line+" ", stop); i > 0 {
			end = min(end, i)
		}
	}
	return strings.TrimRight(line[:end], " ,")
}

func (t *text) Finish(summary check.Summary) {
	t.endListing()
	for _, note := range summary.Notes {
		fmt.Fprintf(t.out, "%s: %s\n", t.Paint(Blue, "note"), Note(note))
	}
	colour := Green
	if summary.Invalid > 0 {
		colour = Red
	}
	fmt.Fprintln(t.out, skipCauses(summary)+t.Paint(colour, totals(summary)))
}
