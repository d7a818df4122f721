package span

import (
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

const (
	// mostRounds is how many mistakes may hide each behind the last, as in "spce: {templte: ...}".
	mostRounds = 12
	// mostCorrections and mostTrials bound the cost of a resource in which everything is wrong.
	mostCorrections = 500
	mostTrials      = 20
)

// A fault is a finding as far as no fix of another changes it.
type fault struct {
	code  diag.Code
	place diag.Position
}

// addEdits gives a finding its edits if, once they and those that follow from them are made, there is no new error.
func (r Resource) addEdits(found []*diag.Diagnostic) {
	schema, before := r.Judge(r.Value)
	known := map[fault]bool{}
	for _, finding := range before {
		known[fault{finding.Code, finding.Position}] = finding.Severity == diag.Error || known[fault{finding.Code, finding.Position}]
	}
	byFault := r.corrections(before, schema)
	var all []*correction
	for _, same := range byFault {
		all = append(all, same...)
	}
	allSettle := len(all) > 0 && r.settles(all, known)
	settled := map[fault]bool{}
	for _, finding := range found {
		key := fault{finding.Code, finding.Position}
		same := byFault[key]
		if _, tried := settled[key]; same != nil && !tried && (allSettle || len(settled) < mostTrials) {
			settled[key] = allSettle || len(byFault) > 1 && r.settles(same, known)
		}
		if settled[key] && finding.Exact {
			finding.Edits = same[0].edits
		}
	}
}

// corrections returns those of each fault. It has several if an alias repeats its text.
func (r Resource) corrections(found diag.List, schema *kinds.Node) map[fault][]*correction {
	r.unknownFields = map[diag.Position]bool{}
	for _, finding := range found {
		r.unknownFields[finding.Position] = r.unknownFields[finding.Position] || finding.Code == diag.CodeUnknownField
	}
	byFault := map[fault][]*correction{}
	for _, finding := range found {
		if len(byFault) == mostCorrections {
			break
		}
		key := fault{finding.Code, finding.Position}
		if fix := r.correctionOf(finding, schema); fix != nil &&
			!slices.ContainsFunc(byFault[key], func(other *correction) bool { return slices.Equal(other.path, fix.path) }) {
			byFault[key] = append(byFault[key], fix)
		}
	}
	// Text that is also used where it is right, or is wrong in another way, has no one fix.
	keys, scalars := map[diag.Position]int{}, map[diag.Position]int{}
	if len(byFault) > 0 {
		countUses(r.Value, keys, scalars)
	}
	for key, same := range byFault {
		uses := scalars[key.place]
		if same[0].renames {
			uses = keys[key.place]
		}
		isInValues := uses == 0 && same[0].isRespelling // a template has printed it
		if uses != len(same) && !isInValues || slices.ContainsFunc(same, func(other *correction) bool { return other.text != same[0].text }) {
			delete(byFault, key)
		}
	}
	return byFault
}

func countUses(value *tree.Value, keys, scalars map[diag.Position]int) {
	if kind := value.Kind(); kind != tree.Object && kind != tree.List {
		scalars[value.Pos().Position()]++
	}
	for _, item := range value.Items() {
		countUses(item, keys, scalars)
	}
	for _, field := range value.Fields() {
		keys[field.Pos.Position()]++
		countUses(field.Value, keys, scalars)
	}
}

// settles makes corrections in the tree, and those of what they bring to light, and reports whether no new error is left.
func (r Resource) settles(corrections []*correction, known map[fault]bool) bool {
	for range mostRounds {
		for _, fix := range corrections {
			r.Value = fix.applyTo(r.Value, fix.path)
		}
		schema, found := r.Judge(r.Value)
		byFault, isClean := r.corrections(found, schema), true
		corrections = nil
		for _, finding := range found {
			if key := (fault{finding.Code, finding.Position}); !known[key] {
				corrections, isClean = append(corrections, byFault[key]...), isClean && finding.Severity != diag.Error
				delete(byFault, key)
			}
		}
		if isClean || len(corrections) == 0 {
			return isClean
		}
	}
	return false
}
