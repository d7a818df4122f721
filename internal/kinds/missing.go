package kinds

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/version"

	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// missing explains why no source serves a version of a kind. Served has the
// versions that some source does serve.
func (r *Registry) missing(apiVersion, kind string, served []string) *LookupError {
	group, _ := SplitAPIVersion(apiVersion)
	if group == KustomizeGroup {
		return servedByNoCluster(apiVersion, kind)
	}
	builtins := r.builtins()
	for _, unserved := range builtins.Unserved {
		if unserved.APIVersion == apiVersion && unserved.Kind == kind {
			return &LookupError{Diagnostic: unserved.Reason, reason: ErrUnservedVersion}
		}
	}
	if len(served) > 0 {
		err := lookupError(ErrUnservedVersion, "apiVersion", "%s is not served as %s", tree.Quote(kind), tree.Quote(apiVersion))
		err.Suggestion = JoinAPIVersion(group, Preferred(served))
		return err
	}

	siblings, homes := r.inFolders(group), map[string]*Entry{}
	for _, entry := range r.all() {
		if entry.Group == group {
			siblings = append(siblings, entry)
		} else if entry.Kind == kind && homes[entry.Group] == nil {
			homes[entry.Group] = entry
		}
	}
	// A CRD's group has a dot, and is none of the server's own.
	custom := strings.Contains(group, ".") && !slices.ContainsFunc(builtins.Entries, func(e *Entry) bool { return e.Group == group })
	var home *Entry
	if near := suggest.Closest(group, maps.Keys(homes)); near != "" {
		home = homes[near]
	} else if !custom && len(homes) > 0 {
		home = slices.MinFunc(slices.Collect(maps.Values(homes)), compareBuiltinFirst)
	}
	if home == nil {
		err := notAmong(siblings, apiVersion, kind)
		err.custom = custom
		return err
	}
	err := lookupError(ErrUnknownKind, "apiVersion", "%s has no kind %s", tree.Quote(apiVersion), tree.Quote(kind))
	if versions, broken := home.Load(); broken == nil && len(versions.Served) > 0 {
		err.Suggestion = JoinAPIVersion(home.Group, Preferred(versions.Served))
	}
	err.custom = custom && home.Rank != RankBuiltin
	return err
}

// KustomizeGroup is the API group of kustomize's own files.
const KustomizeGroup = "kustomize.config.k8s.io"

// servedByNoCluster is the error for an object of KustomizeGroup. It is not one of a
// custom kind, which a check may be told to skip.
func servedByNoCluster(apiVersion, kind string) *LookupError {
	err := lookupError(ErrUnknownKind, "apiVersion", "%s is for kustomize's own files, and no cluster serves it", tree.Quote(apiVersion))
	if kind == "Kustomization" {
		err.Suggestion = "kustomize.toolkit.fluxcd.io/v1"
	}
	return err
}

// notAmong is the error for a kind that none of its group's entries serves.
func notAmong(siblings []*Entry, apiVersion, kind string) *LookupError {
	err := unknownKind(apiVersion, kind)
	byName, complete := map[string]*Entry{}, false
	for _, entry := range siblings {
		byName[entry.Kind], complete = entry, complete || !entry.Rank.isPulled()
	}
	if entry := byName[strings.ToLower(kind)]; entry != nil && entry.Rank.isJSONSchema() {
		if versions, broken := entry.Load(); broken == nil {
			err.Help = "the JSON schemas have this kind only as " + strings.Join(versions.Served, ", ")
		}
	} else if near := suggest.Closest(kind, maps.Keys(byName)); near != "" {
		err.Suggestion, err.NearMiss = spellingOf(byName[near]), complete && suggest.IsTypo(kind, near)
	}
	return err
}

// spellingOf returns an entry's kind with its capitals, as far as they are known.
func spellingOf(entry *Entry) string {
	if !entry.Rank.isJSONSchema() {
		return entry.Kind
	}
	if versions, err := entry.Load(); err == nil {
		if kind, err := versions.Build(Preferred(versions.Served)); err == nil {
			return kind.Kind
		}
	}
	return entry.Kind
}

func (r *Registry) sortEntries() []*Entry {
	entries := slices.Clone(r.builtins().Entries)
	for _, ofKind := range r.entries {
		entries = append(entries, ofKind...)
	}
	slices.SortStableFunc(entries, compareEntries)
	return entries
}

func compareBuiltinFirst(a, b *Entry) int {
	switch {
	case a.Rank == RankBuiltin && b.Rank != RankBuiltin:
		return -1
	case b.Rank == RankBuiltin && a.Rank != RankBuiltin:
		return 1
	}
	return compareEntries(a, b)
}

// Preferred returns the most stable and newest of some versions.
func Preferred(versions []string) string {
	return slices.MaxFunc(versions, version.CompareKubeAwareVersionStrings)
}
