package kinds

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Find returns a kind by what a person would type: its kind, plural or short
// name in any case, after an optional "apiVersion/". As in kubectl, a built-in
// kind goes before a custom one of the same name.
func (r *Registry) Find(text string) (*Handle, error) {
	apiVersion, name := "", text
	if slash := strings.LastIndexByte(text, '/'); slash >= 0 {
		apiVersion, name = text[:slash], text[slash+1:]
	}
	group, _ := SplitAPIVersion(apiVersion)
	var matches []*Entry
	var spellings []string
	search := func(entries []*Entry) {
		for _, entry := range entries {
			if apiVersion != "" && entry.Group != group {
				continue
			}
			spellings = append(spellings, entry.Kind, entry.Plural)
			names := append([]string{entry.Kind, entry.Plural}, entry.ShortNames...)
			if slices.ContainsFunc(names, func(n string) bool { return n != "" && strings.EqualFold(n, name) }) {
				matches = append(matches, entry)
			}
		}
	}
	if search(r.all()); len(matches) == 0 {
		search(r.allInFolders())
	}
	if len(matches) == 0 {
		return nil, diag.Diagnostic{Message: "no schema for the kind " + tree.Quote(text), Suggestion: suggest.Closest(name, slices.Values(spellings))}
	}
	best := slices.MinFunc(matches, compareBuiltinFirst)
	if apiVersion != "" {
		return r.Lookup(apiVersion, spellingOf(best))
	}
	matches = slices.CompactFunc(matches, func(a, b *Entry) bool { return a.Group == b.Group && a.Kind == b.Kind })
	if best.Rank == RankBuiltin || len(matches) == 1 {
		return r.Lookup(r.preferredAPIVersion(best), spellingOf(best))
	}
	var choices []string
	for _, entry := range matches {
		choices = append(choices, r.preferredAPIVersion(entry)+"/"+spellingOf(entry))
	}
	return nil, fmt.Errorf("%s names several kinds; write one of %s", tree.Quote(name), strings.Join(choices, ", "))
}

func (r *Registry) allInFolders() []*Entry {
	var entries []*Entry
	for _, folder := range r.sources.Folders {
		for _, group := range folder.Groups {
			entries = append(entries, folder.Entries(group)...)
		}
	}
	slices.SortStableFunc(entries, compareEntries)
	return entries
}

func (r *Registry) preferredAPIVersion(entry *Entry) string {
	for _, candidate := range r.candidates(entry.Group, entry.Kind) {
		if versions, err := candidate.Load(); err == nil && len(versions.Served) > 0 {
			return JoinAPIVersion(entry.Group, Preferred(versions.Served))
		}
	}
	return JoinAPIVersion(entry.Group, "v1") // Lookup will say what is broken
}

// Spelling returns the shortest text by which Find gives a kind.
func (r *Registry) Spelling(handle *Handle) string {
	spelling, known := r.spellings.Load(handle)
	if !known {
		kind := handle.Kind()
		spelling = kind.Kind
		if found, _ := r.Find(kind.Kind); found != handle {
			spelling = kind.APIVersion + "/" + kind.Kind
		}
		r.spellings.Store(handle, spelling)
	}
	return spelling.(string)
}

// Kinds returns the name of every kind, sorted.
func (r *Registry) Kinds() []string {
	var kinds []string
	for _, entry := range r.all() {
		kinds = append(kinds, entry.Kind)
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

// Served returns each version of each kind that Lookup gives, sorted by group,
// kind and version. It builds them all, and leaves out folders of JSON schemas.
func (r *Registry) Served() []*Kind {
	var served []*Kind
	for _, entry := range r.all() {
		versions, err := entry.Load()
		if err != nil {
			continue
		}
		for _, version := range versions.Served {
			if handle, err := r.Lookup(JoinAPIVersion(entry.Group, version), entry.Kind); err == nil {
				served = append(served, handle.Kind())
			}
		}
	}
	slices.SortFunc(served, func(a, b *Kind) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.APIVersion, b.APIVersion))
	})
	return slices.Compact(served)
}
