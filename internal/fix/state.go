package fix

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// No edit adds or removes a line, so things are known by their lines from one check to the next.

// fixID names a fix, however many roots share its source.
type fixID struct {
	file string // the real path
	line int
	code diag.Code
	// key is the last of the finding's path.
	key diag.Step
}

func compareIDs(a, b fixID) int {
	return cmp.Or(strings.Compare(a.file, b.file), a.line-b.line, cmp.Compare(a.code, b.code),
		strings.Compare(diag.Path{a.key}.String(), diag.Path{b.key}.String()))
}

type resourceID struct {
	file                             string
	line                             int
	root, address, cluster, deployer string
}

type candidate struct {
	id fixID
	// findings has one for each column.
	findings diag.List
	owners   []resourceID
	// isInValues is set if a template prints the text, so that no object has its position.
	isInValues bool
}

type errorID struct {
	resource resourceID
	file     string
	line     int
	code     diag.Code
}

// state is some texts, and what a check says of them.
type state struct {
	texts map[string][]byte
	made  []*candidate

	fixes map[fixID]*candidate
	// findings counts those that could be a fix's, with edits or without.
	findings map[fixID]int
	errors   map[errorID]int
	digests  map[resourceID]source.Digest

	// mended has the resources that had the findings of the last edits, and edited has their lines.
	// It is false for one that has only got a new apiVersion.
	mended map[resourceID]bool
	edited map[diag.Position]bool
	// editsValues is set if one of the last edits is in the values of a chart.
	editsValues bool
	// spills is set once an edit has changed a resource that did not have its finding.
	spills bool
}

// with returns the state, not yet checked, in which some fixes are made.
func (s *state) with(ids []fixID) *state {
	next := &state{texts: maps.Clone(s.texts), made: slices.Clip(s.made), digests: s.digests, spills: s.spills,
		mended: map[resourceID]bool{}, edited: map[diag.Position]bool{}}
	edits := map[string][]diag.Edit{}
	for _, id := range ids {
		fix := s.fixes[id]
		next.made = append(next.made, fix)
		for _, found := range fix.findings {
			edits[id.file] = append(edits[id.file], found.Edits...)
			next.edited[diag.Position{File: found.Position.File, Line: id.line}] = !fix.isInValues
		}
		next.editsValues = next.editsValues || fix.isInValues
		for _, owner := range fix.owners {
			next.mended[owner] = next.mended[owner] || id.code != diag.CodeRemovedAPI
		}
	}
	for file, ofFile := range edits {
		next.texts[file] = apply(next.texts[file], ofFile)
	}
	return next
}

// observe checks a state's texts. An edit fits only the text that was checked, so it
// checks again if it had to read a file that the disk may have changed since.
func (c *Changes) observe(ctx context.Context, s *state) (*state, error) {
	before, spills := s.digests, s.spills
	for {
		s.fixes, s.findings, s.errors, s.digests = map[fixID]*candidate{}, map[fixID]int{}, map[errorID]int{}, map[resourceID]source.Digest{}
		s.spills = spills
		if err := c.check(ctx, s.texts, func(result check.Result) { c.add(s, &result, before) }); err != nil {
			return nil, err
		}
		texts := map[string][]byte{}
		for id := range s.fixes {
			texts[id.file] = c.text(id.file)
		}
		if maps.Copy(texts, s.texts); len(texts) == len(s.texts) {
			return s, nil
		}
		s.texts = texts
	}
}

func (c *Changes) add(s *state, result *check.Result, before map[resourceID]source.Digest) {
	resource := resourceID{result.File, result.Line, result.Root, result.Address, result.Cluster, result.Deployer}
	if result.Value != nil {
		_, isShared := s.digests[resource]
		s.digests[resource] += source.DigestOf(result.Value.Without("apiVersion").AppendIdentity(nil))
		if old, existed := before[resource]; existed && !isShared && old != s.digests[resource] && !s.mended[resource] {
			// What a deployer makes follows from its settings, but text that two resources share must be wrong in both.
			// A new apiVersion must change nothing else, as it does if a patch no longer finds its target.
			_, hasNewVersion := s.mended[resource]
			s.spills = s.spills || hasNewVersion || result.Address != "" || s.editsValues && result.Source != "" || s.holdsEdited(result.Value)
		}
	}
	for _, found := range result.Diagnostics {
		if found.Severity == diag.Error || found.Code == diag.CodeDuplicateKey {
			s.errors[errorID{resource, found.Position.File, found.Position.Line, found.Code}]++
		}
		if len(found.Path) == 0 {
			continue
		}
		id := c.idOf(found.Diagnostic)
		if s.findings[id]++; len(found.Edits) == 0 || c.text(id.file) == nil {
			continue
		}
		fix := cmp.Or(s.fixes[id], &candidate{id: id})
		s.fixes[id], fix.owners = fix, append(fix.owners, resource)
		fix.isInValues = fix.isInValues || result.Source != "" && found.Position.File != result.File
		if !slices.ContainsFunc(fix.findings, func(other diag.Diagnostic) bool { return other.Position.Column == found.Position.Column }) {
			fix.findings = append(fix.findings, found.Diagnostic)
		}
	}
}

func (s *state) holdsEdited(value *tree.Value) bool {
	isEdited := func(pos tree.Pos) bool {
		return s.edited[diag.Position{File: pos.Position().File, Line: int(pos.Line)}]
	}
	return isEdited(value.Pos()) || slices.ContainsFunc(value.Items(), s.holdsEdited) ||
		slices.ContainsFunc(value.Fields(), func(field tree.Field) bool { return isEdited(field.Pos) || s.holdsEdited(field.Value) })
}

// stillHas reports whether a fix left its finding, as quotes in a file of values do if the template drops them.
func (s *state) stillHas(id fixID, before *state) bool {
	return s.findings[id] > before.findings[id]-len(before.fixes[id].owners)
}

func (s *state) isWorseThan(before *state) bool {
	for id, count := range s.errors {
		if count > before.errors[id] {
			return true
		}
	}
	return s.spills
}
