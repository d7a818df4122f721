package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/morphcheck/morphcheck/internal/check"
)

// github writes workflow commands, which GitHub Actions shows as annotations.
type github struct {
	out      io.Writer
	fromRoot func(string) string
}

func (g github) Result(result check.Result) {
	for _, found := range result.Diagnostics {
		fmt.Fprintf(g.out, "::%s file=%s,line=%d,col=%d,title=morphcheck %s::%s\n", found.Severity,
			commandProperty(g.fromRoot(found.Position.File)), found.Position.Line, found.Position.Column,
			found.Code, commandData(sentence(result, found)))
	}
}

func (g github) Finish(summary check.Summary) {
	fmt.Fprintln(g.out, skipCauses(summary)+totals(summary))
}

func commandData(text string) string {
	return Printable(strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace(text))
}

func commandProperty(text string) string {
	return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(commandData(text))
}
