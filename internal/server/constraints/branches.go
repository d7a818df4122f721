package constraints

import (
	"fmt"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

func (w *walker) branches(v *tree.Value, c *kinds.Constraints, declared *kinds.Node) {
	for _, branch := range c.AllOf {
		w.value(v, branch, declared)
	}
	if len(c.AnyOf) > 0 {
		if fits, mayFit := w.try(v, c.AnyOf, declared); fits+mayFit == 0 {
			w.refuseAlternatives(v, c.AnyOf, declared, "at least one", 0)
		}
	}
	if len(c.OneOf) > 0 {
		if fits, mayFit := w.try(v, c.OneOf, declared); fits > 1 || fits+mayFit == 0 {
			w.refuseAlternatives(v, c.OneOf, declared, "exactly one", fits)
		}
	}
	if c.Not != nil {
		if fits, _ := w.try(v, []*kinds.Node{c.Not}, nil); fits > 0 {
			w.unlessDefaulted(w.refuse(diag.CodeValue, func() string { return forbidden(v, c.Not) }))
		}
	}
}

func (w *walker) unlessDefaulted(finding *findings.Finding) {
	if w.lacksDefaults {
		finding.UnlessDefaulted()
	}
}

// try counts the branches that v fits, and those that hang on an unknown value.
func (w *walker) try(v *tree.Value, branches []*kinds.Node, declared *kinds.Node) (fits, mayFit int) {
	outer := w.trial
	for _, branch := range branches {
		var result trial
		w.trial = &result
		w.value(v, branch, declared)
		switch {
		case result.failed:
		case result.readUnknown:
			mayFit++
		default:
			fits++
		}
	}
	w.trial = outer
	if outer != nil && mayFit > 0 {
		outer.readUnknown = true
	}
	return fits, mayFit
}

func (w *walker) refuseAlternatives(v *tree.Value, branches []*kinds.Node, declared *kinds.Node, howMany string, fits int) {
	if w.trial != nil {
		w.trial.failed = true
		return
	}
	names := requiredNames(branches)
	present := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return v.Get(name) == nil })
	var message, help string
	switch {
	case fits > 1 && len(present) > 1:
		message = "has " + quoteAll(present, " and ") + ", but only one of them is allowed"
	case fits == 0 && len(names) > 1 && len(present) == 0:
		message = "must have " + howMany + " of " + quoteAll(names, ", ")
	default:
		message = fmt.Sprintf("is %s that fits %d of the schema's %d alternatives, but must fit %s", v.Describe(), fits, len(branches), howMany)
		if fits == 0 {
			help = "fix one of these: " + strings.Join(w.whyNot(v, branches, declared), "; or ")
		}
	}
	w.unlessDefaulted(w.refuse(diag.CodeValue, func() string { return message }).WithHelp(help))
}

// whyNot gives the first reason for which each alternative fails.
func (w *walker) whyNot(v *tree.Value, branches []*kinds.Node, declared *kinds.Node) []string {
	const shown = 4
	var reasons []string
	for _, branch := range branches[:min(len(branches), shown)] {
		probe := walker{Collector: findings.New(v.At(tree.Pos{})), minor: w.minor}
		probe.value(v, branch, declared)
		if found := probe.Diagnostics(); len(found) > 0 {
			found[0].Position = diag.Position{}
			reasons = append(reasons, found[0].Error())
		}
	}
	return reasons
}

func requiredNames(branches []*kinds.Node) []string {
	var names []string
	for _, branch := range branches {
		for _, name := range branch.Required {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func forbidden(v *tree.Value, not *kinds.Node) string {
	if len(not.Required) > 0 && len(not.Properties) == 0 && v.Kind() == tree.Object {
		return "must not have " + quoteAll(not.Required, " together with ")
	}
	return "is " + v.Describe() + `, which the schema rules out with "not"`
}

func quoteAll(names []string, separator string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = tree.Quote(name)
	}
	return strings.Join(quoted, separator)
}
