package plan

import (
	"crypto/sha256"
	"encoding/hex"

	managed "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/planned"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
)

// departure is a place in a request where the server has something else.
type departure struct {
	Path storedPath `json:"path"`
	Gone bool       `json:"gone,omitempty"`
	// Ours is set where a write that was reported as failed put that value.
	Ours bool `json:"ours,omitempty"`
	live *tree.Value
	// defaulted is set where the request has a zero value, which asks for a default.
	defaulted bool
	// added is set for a key that the request lacks, in a value that the server treats as one.
	added bool
}

func (d departure) path() diag.Path { return diag.Path(d.Path) }

func (d departure) key() string { return d.path().String() }

func (d departure) digest() string { return digestOf(d.live.AppendIdentity(nil)) }

func digestOf(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

// alwaysAdded is what the server writes into each claim template of a StatefulSet.
var alwaysAdded = fieldpath.MustParse("spec.volumeClaimTemplates[*].apiVersion", "spec.volumeClaimTemplates[*].kind", "spec.volumeClaimTemplates[*].status")

// departures returns where an object differs from a request. Keys and items that
// others have added are theirs, but not inside a value that the server treats as one.
//
// Whoever changes such a value comes to own it. So in one that is still among ours, which
// may be nil, a key can only be a default or a webhook's answer to our own write.
func departures(request, live *tree.Value, root *kinds.Node, ours *managed.Set) []departure {
	var found []departure
	for _, d := range planned.Departures(request, live, root) {
		if d.Added && fieldpath.AnyCovers(alwaysAdded, d.Path) {
			continue
		}
		if d.Order != nil {
			d.Live, _ = tree.FromGo(d.Order) // what is accepted is the order, whatever the items hold
		}
		if !d.Added || ours == nil || !overlaps(ours, nameOf(request, root, d.Path)) {
			found = append(found, departureOf(d))
		}
	}
	return found
}

func departureOf(d planned.Departure) departure {
	return departure{Path: storedPath(d.Path), Gone: d.Live.IsNull(), live: d.Live, defaulted: d.Defaulted, added: d.Added}
}
