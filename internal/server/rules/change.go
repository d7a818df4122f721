package rules

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// change is a value of an update, beside the stored one in the same place.
type change struct {
	cursor
	was cursor
}

func (r *run) rootChange() change {
	return change{cursor{run: r, value: r.compared, node: r.kind.Root}, cursor{run: r, value: r.old, node: r.kind.Root}}
}

// at follows keys down on both sides.
func (ch change) at(keys ...string) change { return change{ch.get(keys...), ch.was.get(keys...)} }

func (ch change) atItem(i int) change { return change{ch.item(i), ch.was.item(i)} }

// differs reports whether the two sides are known to differ.
func (ch change) differs() bool {
	_, found := ch.firstDifference(nil)
	return found
}

// firstDifference returns the first place at which the server would see a change.
// It passes over what is unknown on either side, and over the places that the
// function, which may be nil, allows.
func (ch change) firstDifference(allows func(change) bool) (change, bool) {
	node := ch.schema()
	if ch.unknown || ch.was.unknown || stored.Same(ch.value, ch.was.value, node) || allows != nil && allows(ch) {
		return ch, false
	}
	switch isSet, wasSet := ch.knownSet(), ch.was.knownSet(); {
	case node == nil || node.Shape == kinds.Any:
		return ch, !ch.value.HasUnknown() && !ch.was.value.HasUnknown()
	case node.Shape == kinds.List:
		return ch.differentItem(allows)
	case node.Shape != kinds.Object:
		return ch, isSet || wasSet
	case isSet == wasSet || !ch.pointer && !ch.was.pointer:
		return ch.differentField(allows)
	}
	// A struct came or went. That is a change, unless it is there only for what is allowed.
	holdsAllowed := false
	_, found := ch.differentField(func(field change) bool {
		isAllowed := allows != nil && allows(field)
		holdsAllowed = holdsAllowed || isAllowed
		return isAllowed
	})
	return ch, found || !holdsAllowed
}

func (ch change) schema() *kinds.Node {
	if ch.node != nil {
		return ch.node
	}
	return ch.was.node
}

func (ch change) differentField(allows func(change) bool) (change, bool) {
	length := len(ch.trail)
	for side, fields := range [...][]tree.Field{ch.value.Fields(), ch.was.value.Fields()} {
		for _, field := range fields {
			if side == 1 && ch.value.Get(field.Key) != nil {
				continue
			}
			entry := ch.at(field.Key)
			if ch.schema().Values != nil { // an empty value is not an absent one
				entry.pointer, entry.was.pointer = true, true
			}
			if place, found := entry.firstDifference(allows); found {
				return place, true
			}
			ch.trail = ch.trail[:length]
		}
	}
	return ch, false
}

func (ch change) differentItem(allows func(change) bool) (change, bool) {
	count, oldCount := ch.value.Len(), ch.was.value.Len()
	if count != oldCount && ch.schema().Items.Shape != kinds.Object {
		return ch, true
	}
	length := len(ch.trail)
	for i := range min(count, oldCount) {
		if item := ch.value.Items()[i]; item.HasUnknown() && ch.schema().IsKeyed() {
			if _, isKnown := ch.schema().ItemIdentity(item); !isKnown {
				continue // so it was merged with no stored item
			}
		}
		if place, found := ch.atItem(i).firstDifference(allows); found && count == oldCount {
			return place, true
		} else if found {
			return ch.addedOrRemoved(i), true
		}
		ch.trail = ch.trail[:length]
	}
	return ch.addedOrRemoved(min(count, oldCount)), count != oldCount
}

// addedOrRemoved returns an item that only the longer of two lists has.
func (ch change) addedOrRemoved(i int) change {
	item := ch.atItem(i)
	if ch.value.Len() > ch.was.value.Len() {
		item.was.value = nil
	} else {
		item.value = nil
	}
	item.unknown, item.was.unknown = false, false // whatever it is, the length changes
	return item
}

// shown returns the old and the new value for a message. If one is secret, so is the other.
func (ch change) shown() (from, to string) {
	old, now := ch.was.value, ch.value
	if old.Kind() == tree.String && !ch.was.knownSet() {
		old = nil // the server writes some absent texts as empty ones
	}
	if old.IsSensitive() || now.IsSensitive() || ch.kind.Is("", "Secret") && ch.path()[0] == diag.Key("data") {
		hide := func(v *tree.Value) *tree.Value {
			if v.IsNull() {
				return v
			}
			return tree.NewString("", v.Pos()).AsSensitive()
		}
		return showWhole(hide(old)), showWhole(hide(now))
	}
	if from, to = showWhole(old), showWhole(now); from == to && old.Text() != now.Text() {
		to += fmt.Sprintf(" (they differ in line %d)", firstDifferentLine(old.Text(), now.Text()))
	}
	return from, to
}

// shownJSON is the number of characters of a list or an object that a message shows.
const shownJSON = 120

func showWhole(v *tree.Value) string {
	if v.IsNull() {
		return "(not set)"
	}
	if kind := v.Kind(); kind != tree.List && kind != tree.Object || v.HasUnknown() {
		return v.Show()
	}
	text, _ := json.Marshal(v.ToExactGo()) // a tree without unknowns is JSON
	return tree.Shorten(string(text), shownJSON)
}

func firstDifferentLine(a, b string) int {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	return strings.Count(a[:same], "\n") + 1
}

// pathInManifest returns where the manifest has a value of the stored object.
func (r *run) pathInManifest(path diag.Path) diag.Path {
	if len(path) == 2 && path[0] == diag.Key("data") && r.kind.Is("", "Secret") {
		if key, _ := path[1].Key(); r.written.Dig("stringData", key) != nil {
			return diag.Path{diag.Key("stringData"), path[1]}
		}
	}
	return path
}

// isKept reports whether an update has a value at the path only because the stored object has.
func (r *run) isKept(path diag.Path) bool {
	has := func(v *tree.Value) bool {
		return !slices.ContainsFunc(path, func(step diag.Step) bool {
			if i, isIndex := step.Index(); isIndex && i < len(v.Items()) {
				v = v.Items()[i]
			} else {
				key, _ := step.Key()
				v = v.Get(key)
			}
			return v == nil
		})
	}
	return !r.isCreate() && has(r.old) && has(r.resource) && !has(r.written)
}
