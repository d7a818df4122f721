package diffview

import (
	"fmt"
	"io"
	"strings"

	"github.com/morphcheck/morphcheck/internal/report"
)

// commentRoom leaves a margin below the 65,536 characters of a comment on GitHub.
const commentRoom = 60_000

// WriteMarkdown writes the differences as a comment for a pull request. All of the
// user's text stands in one code block, and no line of it can close that.
func WriteMarkdown(out io.Writer, differences []Difference, unchanged int) {
	if len(differences) == 0 {
		fmt.Fprintf(out, "**No resource changes** (%d unchanged)\n", unchanged)
		return
	}
	fmt.Fprintf(out, "**%s**\n\n```diff\n", totals(differences, unchanged))
	room, omitted := commentRoom, 0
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
