package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/check"
)

const (
	// manyResources is the number of resources from which a mistake is shown once.
	manyResources = 3
	// furtherPlaces is the number of places that are listed after the first.
	furtherPlaces = 3
)

// A mistake is the same in each resource that has it, whatever its name and indexes are there.
type mistake struct {
	severity            diag.Severity
	code                diag.Code
	path, message, help string
}

// repeats is what is kept of a mistake's findings.
type repeats struct {
	findings, resources int
	// lastResource is the number of the last result that had it.
	lastResource int
	places       []string
}

// A heldFinding is written out already, and waits to learn if it is one of many.
type heldFinding struct {
	text, margin string
	of           *repeats
	isFirst      bool
}

// foldedText is text in which a mistake that many resources have is shown once.
type foldedText struct {
	text
	results  int
	mistakes map[mistake]*repeats
	held     []heldFinding
}

func (t *foldedText) Result(result check.Result) {
	t.results++
	for _, found := range result.Diagnostics {
		same := t.repeatsOf(result, found)
		if same.findings++; same.lastResource != t.results {
			same.resources, same.lastResource = same.resources+1, t.results
		}
		if same.findings > 1 && len(same.places) < furtherPlaces {
			same.places = append(same.places, Printable(found.Position.String()+context(result, found)))
		}
		if same.resources < manyResources {
			var written strings.Builder
			t.diagnostic(&written, result, found)
			t.held = append(t.held, heldFinding{written.String(), strings.Repeat(" ", len(strconv.Itoa(found.Position.Line))), same, same.findings == 1})
		}
	}
}

func (t *foldedText) repeatsOf(result check.Result, found check.Diagnostic) *repeats {
	if result.Kind == "" { // such as a syntax error, which only its excerpt explains
		return &repeats{}
	}
	key := mistake{found.Severity, found.Code, check.WithoutIndexes(found.Path), found.Detail(), found.Help}
	if t.mistakes[key] == nil {
		t.mistakes[key] = &repeats{}
	}
	return t.mistakes[key]
}

func (t *foldedText) Finish(summary check.Summary) {
	for _, finding := range t.held {
		switch same := finding.of; {
		case same.resources < manyResources:
			fmt.Fprintln(t.out, finding.text)
		case finding.isFirst:
			fmt.Fprintf(t.out, "%s%s %s %d resources have this mistake, also at:\n", finding.text, finding.margin, t.Paint(Blue, "="), same.resources)
			for _, place := range same.places {
				fmt.Fprintf(t.out, "%s   %s\n", finding.margin, place)
			}
			if more := same.findings - 1 - len(same.places); more > 0 {
				fmt.Fprintf(t.out, "%s   and %d more, which --verbose shows\n", finding.margin, more)
			}
			fmt.Fprintln(t.out)
		}
	}
	t.text.Finish(summary)
}
