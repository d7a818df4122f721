package kinds

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
)

// Rank orders the sources of a kind. The first that defines it wins.
type Rank uint8

// The ranks. A CRD says more than the OpenAPI that a server makes of it.
const (
	RankCRD Rank = iota
	RankBuiltin
	RankOpenAPIv3
	RankOpenAPIv2
	RankFallbackCRD
)

// Entry is the cheap record of one source's definition of a kind.
type Entry struct {
	Names
	Rank   Rank
	Origin diag.Position
	// Load reads the definition. It does so once, and is safe for concurrent use.
	Load func() (*Versions, error)
}

// Versions is a loaded definition.
type Versions struct {
	Served []string
	// Partial is set if another source may hold further versions of the kind.
	Partial bool
	// Identity is equal for sources that define a version alike.
	Identity func(version string) string
	Build    func(version string) (*Kind, error)
}

// Unserved is a built-in API that the release does not serve, and why.
type Unserved struct {
	APIVersion, Kind string
	Reason           diag.Diagnostic
}

// Builtins are the kinds of a Kubernetes release.
type Builtins struct {
	Entries  []*Entry
	Unserved []Unserved
}

// Registry finds kinds. Its answers depend on the set of entries alone, never on
// their order or on earlier calls, and it is safe for concurrent use.
type Registry struct {
	entries   map[groupKind][]*Entry
	builtins  func() *Builtins
	problems  diag.List
	answers   sync.Map // versionKind to func() (*Handle, error)
	spellings sync.Map // *Handle to string
	all       func() []*Entry
}

type (
	groupKind   struct{ group, kind string }
	versionKind struct{ apiVersion, kind string }
)

// NewRegistry returns a registry. It calls builtins only when it needs them.
// Problems are those of sources that could not be used.
func NewRegistry(entries []*Entry, builtins func() *Builtins, problems diag.List) *Registry {
	r := &Registry{entries: map[groupKind][]*Entry{}, builtins: sync.OnceValue(builtins), problems: problems}
	r.all = sync.OnceValue(r.sortEntries)
	for _, entry := range slices.SortedStableFunc(slices.Values(entries), compareEntries) {
		key := groupKind{entry.Group, entry.Kind}
		r.entries[key] = append(r.entries[key], entry)
	}
	return r
}

func compareEntries(a, b *Entry) int {
	return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Rank, b.Rank),
		cmp.Compare(a.Origin.File, b.Origin.File), cmp.Compare(a.Origin.Line, b.Origin.Line))
}

// Problems returns what is wrong with the sources that could not be used.
func (r *Registry) Problems() diag.List { return slices.Clone(r.problems) }

// Lookup returns the root of a kind. An error is a *LookupError.
func (r *Registry) Lookup(apiVersion, kind string) (*Handle, error) {
	key := versionKind{apiVersion, kind}
	answer, found := r.answers.Load(key)
	if !found {
		answer, _ = r.answers.LoadOrStore(key, sync.OnceValues(func() (*Handle, error) { return r.resolve(apiVersion, kind) }))
	}
	return answer.(func() (*Handle, error))()
}

// candidates returns the entries of a kind, best first.
func (r *Registry) candidates(group, kind string) []*Entry {
	entries := r.entries[groupKind{group, kind}]
	if len(entries) > 0 && entries[0].Rank < RankBuiltin {
		return entries
	}
	for _, entry := range r.builtins().Entries {
		if entry.Group == group && entry.Kind == kind {
			return append([]*Entry{entry}, entries...)
		}
	}
	return entries
}

func (r *Registry) resolve(apiVersion, kind string) (*Handle, error) {
	group, version := SplitAPIVersion(apiVersion)
	if JoinAPIVersion(group, version) != apiVersion {
		version = "" // "/v1" is not "v1"
	}
	var (
		chosen *Entry
		loaded *Versions
		broken error
		served []string
	)
	for _, entry := range r.candidates(group, kind) {
		if chosen != nil && entry.Rank != chosen.Rank {
			break
		}
		versions, err := entry.Load()
		if err != nil {
			broken = cmp.Or(broken, err)
			continue
		}
		served = append(served, versions.Served...)
		switch {
		case versions.Partial && !slices.Contains(versions.Served, version):
		case chosen == nil:
			chosen, loaded = entry, versions
		case versions.Identity(version) != loaded.Identity(version):
			return nil, conflict(kind, chosen, entry)
		}
	}
	if chosen != nil && slices.Contains(loaded.Served, version) {
		built, err := loaded.Build(version)
		if err == nil {
			return NewHandle(built, chosen.Origin.File), nil
		}
		broken = err
	}
	if broken != nil {
		return nil, unusable(kind, broken)
	}
	return nil, r.missing(apiVersion, kind, served)
}

// ErrNoSchema matches the LookupError of a custom kind that no source defines.
var ErrNoSchema = errors.New("no schema for this kind")

// LookupError says why there is no schema, as a diagnostic at apiVersion or kind.
type LookupError struct {
	diag.Diagnostic
	undefined bool
}

// Unwrap gives errors.As the diagnostic.
func (e *LookupError) Unwrap() error { return e.Diagnostic }

// Is reports whether the error is an ErrNoSchema.
func (e *LookupError) Is(target error) bool { return e.undefined && target == ErrNoSchema }
