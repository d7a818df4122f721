package plan

import (
	"slices"
	"strconv"

	managed "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/planned"
	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// sendsWriteOnly reports whether the write-only values of this run replace the live ones.
func (e *edit) sendsWriteOnly() bool {
	return !e.prior.exists() || e.prior.WriteOnlyVersion != e.config.WriteOnlyVersion
}

func digestOfName(name managed.Path) string { return digestOf([]byte(name.String())) }

// writeOnlyFields returns a digest of each write-only field's name, but for a set's items, whose names are values.
func (e *edit) writeOnlyFields() []string {
	var digests []string
	for p := range partsOf(e.wantsWriteOnly, e.kind.root()) {
		if p.name[len(p.name)-1].Value == nil {
			digests = append(digests, digestOfName(p.name))
		}
	}
	return union(digests, nil)
}

// keepsUngivenValues reports whether the write keeps write-only values that this run lacks.
func (e *edit) keepsUngivenValues() bool {
	if e.sendsWriteOnly() || len(e.memory.WriteOnly) == 0 {
		return false
	}
	fields, places := e.writeOnlyFields(), e.mask()
	return len(union(fields, e.memory.WriteOnlyFields)) > len(fields) || len(places.with(e.memory.WriteOnly)) > len(places)
}

// liveWriteOnly returns the write-only fields of a write that keeps them: the live value of each
// that was sent before or is given now, and this run's where the object lacks one.
func (e *edit) liveWriteOnly(live *tree.Value, ours *managed.Set) *tree.Value {
	if e.wantsWriteOnly == nil && len(e.memory.WriteOnly) == 0 {
		return nil
	}
	k := keeper{memory: e.memory, ours: ours}
	return k.value(keptField{given: e.wantsWriteOnly, want: e.want, before: e.owned(), live: part{value: live, node: e.kind.root()}})
}

type keeper struct {
	memory private
	ours   *managed.Set
}

// keptField is one place in this run's write-only fields, the two requests and the live object.
type keptField struct {
	given, want, before *tree.Value
	live                part
	// place is as the mask has it. WasSent is set at and below a place that the mask has.
	place   []byte
	wasSent bool
	// inAtomic is set inside a value that has one set of owners.
	inAtomic bool
}

func (k keeper) value(f keptField) *tree.Value {
	held := f.live.value
	if held.IsNull() {
		return f.given
	}
	f.wasSent = f.wasSent || k.memory.WriteOnly.has(f.place)
	f.inAtomic = f.inAtomic || planned.IsAtomic(held, f.live.node)
	fits := func(v *tree.Value) bool { return v.IsNull() || v.Kind() == held.Kind() }
	hasObjects := held.Len() > 0 && !slices.ContainsFunc(held.Items(), func(item *tree.Value) bool { return item.Kind() != tree.Object })
	switch {
	case held.Kind() == tree.Object && fits(f.given) && fits(f.want) && (held.Len() > 0 || f.given != nil):
		return k.object(f)
	case hasObjects && fits(f.given) && fits(f.want):
		return k.list(f)
	case f.given != nil && tree.Equal(f.given, f.want): // it only pairs two items
		return f.given
	case !f.given.IsNull(), f.wasSent && tree.Equal(f.want, f.before): // else the manifest has taken the field over
		return held
	}
	return nil
}

// isOthers reports whether a child is what someone else added to a write-only map or list.
func (k keeper) isOthers(parent, child keptField) bool {
	return child.given == nil && parent.wasSent && !parent.inAtomic && !overlaps(k.ours, child.live.name) &&
		!slices.Contains(k.memory.WriteOnlyFields, digestOfName(child.live.name))
}

func (k keeper) object(f keptField) *tree.Value {
	kept := f.given
	for _, field := range f.live.value.Fields() {
		key := field.Key
		child := keptField{f.given.Get(key), f.want.Get(key), f.before.Get(key), f.live.child(diag.Key(key)), strconv.AppendQuote(f.place, key), f.wasSent, f.inAtomic}
		if k.isOthers(f, child) {
			continue
		}
		if value := k.value(child); value != nil {
			kept = kept.With(key, value)
		}
	}
	return kept
}

// list pairs items as the write-only fields merge: by their keys, or else by name, or else by position.
func (k keeper) list(f keptField) *tree.Value {
	node, kept := f.live.node, slices.Clone(f.given.Items())
	inBefore := diff.Pair(f.before.Items(), f.want.Items(), node)
	var named []*tree.Value
	for i, item := range f.live.value.Items() {
		identity := identityOfItem(item, node)
		find := func(list *tree.Value) int {
			return slices.IndexFunc(list.Items(), func(other *tree.Value) bool { return identityOfItem(other, node) == identity })
		}
		given, want, before := find(f.given), find(f.want), find(f.before)
		if identity == "" {
			if before, want = i, slices.Index(inBefore, i); i >= f.before.Len() {
				want = i - f.before.Len() + f.want.Len()
			}
			given = want
		}
		child := keptField{itemAt(f.given, given), itemAt(f.want, want), itemAt(f.before, before), f.live.child(diag.Index(i)),
			itemPlace(f.place, i, item, node), f.wasSent, f.inAtomic}
		if k.isOthers(f, child) || child.given == nil && child.want == nil && child.before != nil { // the item has left the manifest
			continue
		}
		value := k.value(child)
		switch {
		case value == nil:
		case child.given != nil:
			kept[given] = value
		case identity != "":
			named = append(named, value.WithFields(slices.Concat(value.Without(keysOf(node)...).Fields(), only(item, keysOf(node)...).Fields())))
		default:
			for len(kept) < given {
				kept = append(kept, tree.NewObject(nil, tree.Pos{}))
			}
			if len(kept) == given {
				kept = append(kept, nil)
			}
			kept[given] = value
		}
	}
	if kept = append(kept, named...); len(kept) == 0 {
		return f.given
	}
	return tree.NewList(kept, tree.Pos{})
}

func keysOf(list *kinds.Node) []string {
	if list.IsKeyed() {
		return list.ListKeys
	}
	return []string{"name"}
}

func identityOfItem(item *tree.Value, list *kinds.Node) string {
	if !list.IsKeyed() {
		return item.Get("name").Text()
	}
	identity, _ := list.ItemIdentity(item)
	return identity
}

func itemAt(list *tree.Value, i int) *tree.Value {
	if i < 0 || i >= len(list.Items()) {
		return nil
	}
	return list.Items()[i]
}
