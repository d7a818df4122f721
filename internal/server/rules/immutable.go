package rules

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// updateRule is one row of the second table: a field that an update may not change freely.
type updateRule struct {
	field string
	// limit says when or how the field is fixed, in words that follow "is immutable".
	limit string
	// holds is nil if the rule always does. It gets the root.
	holds func(change) bool
	// first is the release that brought the rule, and end the one that ended it, or 0.
	first, end int
	// exceptions are the paths in the field that may change.
	exceptions []fieldpath.Pattern
	// allows names the differences that are none, beyond the exceptions.
	allows func(change) bool
	// find takes the place of the comparison, and returns the place of a forbidden change.
	find func(change) (change, bool)
	// way is the help, where there is a better way than to replace the object.
	way string
}

// immutable is a field, given as keys with dots between them, that must keep its value.
func immutable(field string) updateRule { return updateRule{field: field} }

// when limits the rule to the updates for which holds is true.
func (r updateRule) when(limit string, holds func(root change) bool) updateRule {
	r.limit, r.holds = limit, holds
	return r
}

func (r updateRule) instead(way string) updateRule {
	r.way = way
	return r
}

func (r updateRule) until(release int) updateRule {
	r.end = release
	return r
}

func (r updateRule) from(release int) updateRule {
	r.first = release
	return r
}

func (r *updateRule) isIn(release int) bool {
	return release >= r.first && (r.end == 0 || release < r.end)
}

// onceSet lets a field that has no value get one.
func (r updateRule) onceSet() updateRule {
	return r.when("once it is set", func(root change) bool { return r.in(root).was.isSet() })
}

// except frees paths below the field.
func (r updateRule) except(paths ...string) updateRule {
	for _, path := range paths {
		r.exceptions = append(r.exceptions, fieldpath.MustParse(r.field+"."+path)...)
	}
	return r
}

func (r updateRule) allowing(allows func(change) bool) updateRule {
	r.allows = allows
	return r
}

// restricted is a field that may change only in some ways.
func restricted(field, limit string, find func(change) (change, bool)) updateRule {
	return updateRule{field: field, limit: limit, find: find}
}

func (r updateRule) in(root change) change { return root.at(strings.Split(r.field, ".")...) }

func (r *updateRule) apply(root change) {
	if !r.isIn(root.kind.Minor) || r.holds != nil && !r.holds(root) {
		return
	}
	find := r.find
	if find == nil {
		find = r.compare
	}
	if place, found := find(r.in(root)); found {
		r.refuse(place)
	}
}

// refuse reports a change. Where deleting the object loses data, the help says so, and gives a safe way.
func (r *updateRule) refuse(place change) {
	reason, way := r.reason(place), r.way
	loss, losesData := client.LossOf(place.kind)
	switch {
	case way != "":
	case losesData:
		way = "keep the stored value, or " + loss.SafeWay
	default:
		reason, way = reason+": the object must be replaced", "keep the stored value, or delete the object and create it again"
	}
	if losesData {
		way += "; " + loss.Lost
	}
	from, to := place.shown()
	place.report(diag.CodeImmutable, "changes from %s to %s, but %s", from, to, reason).WithHelp(way).Cause = r.cause(place.kind)
}

// forbiddenChanges holds the kinds whose changes the server calls forbidden. For the others, it calls them invalid.
var forbiddenChanges = strings.Fields("ConfigMap Node PersistentVolumeClaim Pod PriorityClass Secret StatefulSet StorageClass VolumeAttributesClass")

// invalidSince holds, for a kind or one field of it, the release from which the server calls such a change invalid too.
var invalidSince = map[string]int{"StorageClass volumeBindingMode": 0, "StorageClass": 36, "StatefulSet": 37, "Node spec.providerID": 37}

func (r *updateRule) cause(kind *kinds.Kind) findings.Cause {
	for _, name := range [...]string{kind.Kind + " " + r.field, kind.Kind} {
		if first, isListed := invalidSince[name]; isListed && kind.Minor >= first {
			return findings.Cause{Field: r.field}
		}
	}
	switch {
	case kind.Kind == "PersistentVolume" && r.limit == "" && r.allows != nil:
		return findings.Cause{Type: field.ErrorTypeForbidden, Field: "spec.persistentvolumesource"}
	case !slices.Contains(forbiddenChanges, kind.Kind) || kind.Kind == "Secret" && r.field == "type":
		return findings.Cause{Field: r.field}
	case kind.Kind == "StatefulSet" && strings.HasPrefix(r.field, "spec."):
		return findings.Cause{Type: field.ErrorTypeForbidden, Field: "spec"}
	}
	return findings.Cause{Type: field.ErrorTypeForbidden, Field: r.field}
}

func (r *updateRule) compare(field change) (change, bool) {
	if r.exceptions == nil {
		return field.firstDifference(r.allows)
	}
	return field.firstDifference(func(ch change) bool {
		return fieldpath.AnyCovers(r.exceptions, ch.path()) || r.allows != nil && r.allows(ch)
	})
}

func (r *updateRule) reason(place change) string {
	subject := r.field
	if len(place.path()) == strings.Count(r.field, ".")+1 || r.exceptions != nil {
		subject = "the field"
	}
	return strings.TrimSpace(subject + " is immutable " + r.limit)
}

// updateTable holds the rows of each kind, by the name of its definition.
type updateTable map[string][]updateRule

func (t updateTable) add(definitions string, rules ...updateRule) {
	for name := range definitionNames(definitions) {
		t[name] = append(t[name], rules...)
	}
}

func (c cursor) checkChanges() {
	apply := func(rules []updateRule) {
		for i := range rules {
			c.try(func(c cursor) { rules[i].apply(c.rootChange()) })
		}
	}
	apply(c.tables.updates[anyKind])
	if c.kind.Builtin {
		apply(c.tables.updates[c.kind.Root.Definition])
	}
}

// newItem returns the first item of a list whose text, or that of its field, the stored list lacks.
func newItem(field ...string) func(change) (change, bool) {
	return func(list change) (change, bool) {
		var old textSet
		old.collect(list.was, field...)
		for _, item := range list.items() {
			if !old.has(item.get(field...).text()) {
				return change{item, cursor{run: list.run}}, true
			}
		}
		return list, false
	}
}

// removed finds a value that was set, and is no longer.
func removed(field change) (change, bool) { return field, field.was.isSet() && !field.isSet() }

// onlyExtended finds a list that does not start with all of its stored items.
func onlyExtended(list change) (change, bool) {
	if list.len() < list.was.len() {
		return list, true
	}
	for i := range list.was.len() {
		if place, found := list.atItem(i).firstDifference(nil); found {
			return place, true
		}
	}
	return list, false
}

// changedEntry finds an entry of a map that differs, among those whose key matches.
func changedEntry(matches func(key string) bool) func(change) (change, bool) {
	return func(entries change) (change, bool) {
		depth := len(entries.path())
		return entries.firstDifference(func(ch change) bool { return len(ch.path()) > depth && !matches(ch.name()) })
	}
}
