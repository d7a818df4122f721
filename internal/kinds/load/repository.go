package load

import (
	"slices"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A repository's own CRDs differ from one cluster to the next, so they stay out of the
// catalog. These methods change nothing, and are safe for concurrent use.

// EntriesIn returns the CRDs that each of some files holds. A file that cannot be read has none.
func (c *Catalog) EntriesIn(files []File) [][]*kinds.Entry {
	indexes, _ := (&Catalog{release: c.release}).Add(files)
	entries := make([][]*kinds.Entry, len(indexes))
	for i, index := range indexes {
		entries[i] = index.Entries
	}
	return entries
}

// EntryOf returns the entry of a CRD, or nil if its schema is not wholly known.
func (c *Catalog) EntryOf(crd *tree.Value) *kinds.Entry {
	alone := &Catalog{release: c.release}
	if alone.AddValue(crd); len(alone.Entries) == 0 {
		return nil
	}
	return alone.Entries[0]
}

// RegistryWith returns the registry of all that has been added, and of more entries.
func (c *Catalog) RegistryWith(entries []*kinds.Entry) *kinds.Registry {
	more := *c
	more.Entries = slices.Concat(c.Entries, entries)
	return more.Registry()
}

// APIVersions lists what the release serves, as a chart's Capabilities do: each
// "apps/v1", and each "apps/v1/Deployment".
func (c *Catalog) APIVersions() []string {
	var served []string
	for _, resource := range c.release.data.Resources() {
		served = append(served, resource.APIVersion, resource.APIVersion+"/"+resource.Kind)
	}
	slices.Sort(served)
	return slices.Compact(served)
}

// Minor returns the 34 of the release 1.34.
func (c *Catalog) Minor() int { return c.release.data.Minor() }
