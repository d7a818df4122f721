package diffview

import (
	"fmt"
	"io"
	"strings"

	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/report"
)

// commentRoom leaves a margin below the 65,536 characters of a comment on GitHub.
const commentRoom = 60_000

// WriteMarkdown writes the differences as a comment for a pull request. All of the
// user's text stands in code blocks, and no line of it can close one. Losses, which are
// the results with a data-loss warning, come first.
func WriteMarkdown(out io.Writer, differences []Difference, unchanged int, losses []check.Result) {
	room := commentRoom - writeLosses(out, losses)
	if len(differences) == 0 {
		fmt.Fprintf(out, "**No resource changes** (%d unchanged)\n", unchanged)
		return
	}
	fmt.Fprintf(out, "**%s**\n\n```diff\n", totals(differences, unchanged))
	omitted := 0
	write := func(sign, text string) {
		line := sign + " " + report.Printable(text) + "\n"
		if room -= len(line); room < 0 {
			omitted++
		} else {
			fmt.Fprint(out, line)
		}
	}
	for _, d := range differences {
		write(strings.Replace(d.action().sign, "~", "!", 1), d.heading())
		for _, change := range d.Changes {
			act, path := actionOf(change.Old != nil, change.New != nil), "    "+change.Path.String()+": "
			before, after := valueTexts(change)
			if isHidden(change) {
				write(strings.Replace(act.sign, "~", "!", 1), path+valuesText(change, act))
				continue
			}
			if change.Old != nil {
				write("-", path+before)
			}
			if change.New != nil {
				write("+", path+after)
			}
		}
	}
	fmt.Fprintln(out, "```")
	if omitted > 0 {
		fmt.Fprintf(out, "\n%d more lines do not fit in a comment; `morphcheck diff` shows all.\n", omitted)
	}
}

// writeLosses takes at most half of a comment, and returns how much it has taken.
func writeLosses(out io.Writer, losses []check.Result) int {
	if len(losses) == 0 {
		return 0
	}
	var text strings.Builder
	text.WriteString("> [!CAUTION]\n> **This change deletes data.**\n\n```diff\n")
	omitted := 0
	for _, loss := range losses {
		for _, found := range loss.Diagnostics {
			message := found.Message
			if loss.Cluster != "" {
				message = "cluster " + loss.Cluster + ": " + message
			}
			if lines := "- " + report.Printable(message) + "\n#     " + report.Printable(found.Help) + "\n"; text.Len()+len(lines) <= commentRoom/2 {
				text.WriteString(lines)
			} else {
				omitted++
			}
		}
	}
	text.WriteString("```\n\n")
	if omitted > 0 {
		fmt.Fprintf(&text, "%d more losses do not fit in a comment; a check with the same base shows all.\n\n", omitted)
	}
	fmt.Fprint(out, text.String())
	return text.Len()
}
