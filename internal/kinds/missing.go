package kinds

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/version"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
)

func lookupError(field, format string, args ...any) *LookupError {
	return &LookupError{Diagnostic: diag.Diagnostic{Severity: diag.Error, Code: diag.CodeMissingSchema,
		Path: diag.Path{diag.Key(field)}, Message: fmt.Sprintf(format, args...)}}
}

func conflict(kind string, a, b *Entry) *LookupError {
	err := lookupError("kind", "%s is defined differently in %s and in %s", tree.Quote(kind), a.Origin, b.Origin)
	err.Help = "load only one of the two"
	return err
}

func unusable(kind string, cause error) *LookupError {
	return lookupError("kind", "the schema of %s cannot be used: %v", tree.Quote(kind), cause)
}

// missing explains why no source serves a version of a kind. Served has the
// versions that some source does serve.
func (r *Registry) missing(apiVersion, kind string, served []string) *LookupError {
	group, _ := SplitAPIVersion(apiVersion)
	builtins := r.builtins()
	for _, unserved := range builtins.Unserved {
		if unserved.APIVersion == apiVersion && unserved.Kind == kind {
			return &LookupError{Diagnostic: unserved.Reason}
		}
	}
	if len(served) > 0 {
		err := lookupError("apiVersion", "%s is not served as %s", tree.Quote(kind), tree.Quote(apiVersion))
		err.Suggestion = JoinAPIVersion(group, Preferred(served))
		return err
	}

	kindsOfGroup, homes := map[string]bool{}, map[string]*Entry{}
	for _, entry := range r.all() {
		if entry.Group == group {
			kindsOfGroup[entry.Kind] = true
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
	var err *LookupError
	if home != nil {
		err = lookupError("apiVersion", "%s has no kind %s", tree.Quote(apiVersion), tree.Quote(kind))
		if versions, broken := home.Load(); broken == nil && len(versions.Served) > 0 {
			err.Suggestion = JoinAPIVersion(home.Group, Preferred(versions.Served))
		}
		custom = custom && home.Rank != RankBuiltin
	} else {
		err = lookupError("kind", "no schema for %s in %s", tree.Quote(kind), tree.Quote(apiVersion))
		err.Suggestion = suggest.Closest(kind, maps.Keys(kindsOfGroup))
	}
	err.undefined = custom
	return err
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
