package kinds

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
)

// Rank orders the sources of a kind. The first that defines it wins.
type Rank uint8

// The ranks. A CRD says more than the OpenAPI or the JSON schema that is made of
// it, and what was pulled may be older than what a repository has itself.
const (
	RankCRD Rank = iota
	RankBuiltin
	RankOpenAPIv3
	RankOpenAPIv2
	RankFallbackCRD
	RankPulledCRD
	RankJSONSchema
	RankPulledJSONSchema
)

// isJSONSchema reports whether an entry knows its kind only from a file's name, in lower case.
func (r Rank) isJSONSchema() bool { return r >= RankJSONSchema }

// isPulled reports whether a source holds only those kinds of a group that were asked for.
func (r Rank) isPulled() bool { return r == RankPulledCRD || r == RankPulledJSONSchema }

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

// Folder is a folder of JSON schemas. It may hold thousands, so a group is
// listed only when one of its kinds is asked for.
type Folder struct {
	Groups []string // sorted
	// Entries lists one of the groups. It does so once, and is safe for concurrent use.
	Entries func(group string) []*Entry
}

// Sources are all that a registry is made of.
type Sources struct {
	Entries []*Entry
	// Folders are in order of rank. Of two that have a schema, the first wins.
	Folders []Folder
	// Builtins is called only when they are needed.
	Builtins func() *Builtins
	// Definition builds a named schema of an OpenAPI document.
	Definition func(name string) (*Node, error)
	// Problems are those of the sources that could not be used.
	Problems diag.List
}

// Registry finds kinds. Its answers depend on the set of entries alone, never on
// their order or on earlier calls, and it is safe for concurrent use.
type Registry struct {
	entries   map[groupKind][]*Entry
	builtins  func() *Builtins
	sources   Sources
	answers   sync.Map // versionKind to func() (*Handle, error)
	spellings sync.Map // *Handle to string
	all       func() []*Entry
}

type (
	groupKind   struct{ group, kind string }
	versionKind struct{ apiVersion, kind string }
)

// NewRegistry returns the registry of some sources.
func NewRegistry(sources Sources) *Registry {
	r := &Registry{entries: map[groupKind][]*Entry{}, builtins: sync.OnceValue(sources.Builtins), sources: sources}
	r.all = sync.OnceValue(r.sortEntries)
	for _, entry := range slices.SortedStableFunc(slices.Values(sources.Entries), compareEntries) {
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
func (r *Registry) Problems() diag.List { return slices.Clone(r.sources.Problems) }

// Definition returns a named schema of an OpenAPI document. An error is a *LookupError.
func (r *Registry) Definition(name string) (*Handle, error) {
	node, err := r.sources.Definition(name)
	if err != nil {
		return nil, err
	}
	return Part(node), nil
}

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
	entries = slices.Clone(entries)
	for _, entry := range r.builtins().Entries {
		if entry.Group == group && entry.Kind == kind {
			return slices.Insert(entries, 0, entry)
		}
	}
	for _, entry := range r.inFolders(group) {
		if entry.Kind == strings.ToLower(kind) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// inFolders returns the JSON schemas of a group, best first.
func (r *Registry) inFolders(group string) []*Entry {
	var entries []*Entry
	for _, folder := range r.sources.Folders {
		if _, found := slices.BinarySearch(folder.Groups, group); found {
			entries = append(entries, folder.Entries(group)...)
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
		if !entry.Rank.isJSONSchema() { // a catalog may lag behind the project
			served = append(served, versions.Served...)
		}
		switch {
		case versions.Partial && !slices.Contains(versions.Served, version):
		case chosen == nil:
			chosen, loaded = entry, versions
		case entry.Rank.isJSONSchema():
		case versions.Identity(version) != loaded.Identity(version):
			return nil, conflict(kind, chosen, entry)
		}
	}
	if chosen != nil && slices.Contains(loaded.Served, version) {
		built, err := loaded.Build(version)
		switch {
		case err != nil:
			broken = err
		case chosen.Rank.isJSONSchema():
			return withSpelling(built, kind, chosen)
		default:
			return &Handle{node: built.Root, kind: built, entry: chosen}, nil
		}
	}
	if broken != nil {
		return nil, unusable(kind, broken)
	}
	return nil, r.missing(apiVersion, kind, served)
}

// withSpelling gives a JSON schema's kind the name that was asked for, if that is its own.
// Where its own is a guess, the name need only have the capitals of the guess.
func withSpelling(built *Kind, name string, entry *Entry) (*Handle, error) {
	differs := name != built.Kind && !built.SpellingIsGuessed
	for i, letter := range []byte(built.Kind) {
		differs = differs || letter >= 'A' && letter <= 'Z' && (i >= len(name) || name[i] != letter)
	}
	if differs {
		err := unknownKind(built.APIVersion, name)
		err.Suggestion, err.NearMiss, err.custom = built.Kind, true, true
		return nil, err
	}
	named := *built
	named.Kind = name
	return &Handle{node: named.Root, kind: &named, entry: entry}, nil
}
