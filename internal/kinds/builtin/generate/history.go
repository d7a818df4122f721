package main

import (
	"maps"
	"slices"

	"github.com/morphcheck/morphcheck/internal/kinds/builtin"
)

// history is every embedded release, oldest first.
type history []*release

// lifecycles returns what finally became of every kind there has been. Later
// modules know better: they postpone a removal, or drop a kind ahead of plan.
func (h history) lifecycles() map[kindID]lifecycle {
	all := unmarkedLifecycles()
	for i, r := range h {
		for id, k := range r.kinds {
			all[id] = k.lifecycle
		}
		if i == 0 {
			continue
		}
		for id, k := range h[i-1].kinds {
			if _, kept := r.kinds[id]; !kept && (k.removed == 0 || k.removed > r.minor) {
				k.removed = r.minor
				all[id] = k.lifecycle
			}
		}
	}
	return all
}

func (h history) unserved(r *release) []builtin.Unserved {
	var rows []builtin.Unserved
	lifecycles := h.lifecycles()
	for _, id := range slices.SortedFunc(maps.Keys(lifecycles), compareIDs) {
		if r.serves(id) {
			continue
		}
		l := lifecycles[id]
		row := builtin.Unserved{APIVersion: id.apiVersion, Kind: id.kind, Replacement: r.replacement(id, l)}
		if l.removed != 0 && l.removed <= r.minor {
			row.RemovedIn = releaseName(l.removed)
		} else if i := slices.IndexFunc(h, func(later *release) bool { return later.minor > r.minor && later.serves(id) }); i >= 0 {
			row.IntroducedIn = releaseName(h[i].minor)
		}
		rows = append(rows, row)
	}
	return rows
}
