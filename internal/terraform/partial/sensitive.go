package partial

import (
	"slices"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// IsSensitive reports whether the value, or a part of it, must not be shown.
func (v *Value) IsSensitive() bool { return v.has(holdsSensitive) }

// AsSensitive marks every part of the value, and its keys.
func (v *Value) AsSensitive() *Value { return marker{mark: true, keys: true}.start(v) }

// WithSensitiveValues marks every part of the value, and leaves its keys as they are, also those in its text.
func (v *Value) WithSensitiveValues() *Value { return marker{mark: true}.start(v) }

// AsNonsensitive clears the mark from every part of the value, and from its keys.
func (v *Value) AsNonsensitive() *Value { return marker{keys: true}.start(v) }

type marker struct {
	mark, keys bool
	done       map[*Value]*Value // branches share their parts
}

func (m marker) start(v *Value) *Value {
	m.done = map[*Value]*Value{}
	return m.apply(v)
}

func (m marker) apply(v *Value) *Value {
	if changed := m.done[v]; changed != nil {
		return changed
	}
	changed := v.withParts(m.apply)
	changed.branches, changed.spans = nil, slices.Clone(v.spans)
	for _, branch := range v.branches {
		changed.branches = append(changed.branches, m.apply(branch))
	}
	if m.keys {
		m.markKeys(changed)
	}
	if changed.traits &^= holdsSensitive; m.mark {
		changed.traits |= holdsSensitive
	}
	m.done[v] = changed
	return changed
}

// markKeys also marks a string's text, in which keys may be written.
func (m marker) markKeys(v *Value) {
	for i := range v.spans {
		v.spans[i].Sensitive = m.mark
	}
	for i := range v.fields {
		v.fields[i].SensitiveKey = m.mark
	}
	if v.flags &^= sensitiveText; m.mark {
		v.flags |= sensitiveText
	}
}

// DerivedFrom returns a new result that remembers what it was computed from,
// and is as sensitive as that.
func (v *Value) DerivedFrom(sources ...*Value) *Value {
	return v.WithSources(sources...).AsSensitiveAs(sources...)
}

// AsSensitiveAs marks the value if one of the others is sensitive.
func (v *Value) AsSensitiveAs(others ...*Value) *Value {
	if slices.ContainsFunc(others, (*Value).IsSensitive) {
		return v.AsSensitive()
	}
	return v
}

// WithSources is DerivedFrom for a result that is marked already. A source may be nil.
func (v *Value) WithSources(sources ...*Value) *Value {
	source := oneSource(sources)
	if source == nil {
		return v
	}
	var add func(part *Value) *Value
	add = func(part *Value) *Value {
		if part = part.withParts(add); part.source == nil {
			part.source = source
		} else {
			part.source = oneSource([]*Value{part.source, source})
		}
		return part
	}
	return add(v)
}

func oneSource(sources []*Value) *Value {
	switch len(sources) {
	case 0:
		return nil
	case 1:
		return sources[0]
	}
	return &Value{kind: tree.List, items: slices.Clone(sources)}
}

// Origins finds the places where values were written, and all that they were
// computed from, so that the lines of a secret can be kept out of excerpts.
type Origins struct {
	found func(tree.Pos)
	seen  map[*Value]bool
}

// NewOrigins returns a finder that passes each place to found.
func NewOrigins(found func(tree.Pos)) *Origins { return &Origins{found, map[*Value]bool{}} }

// Trace finds the origins of one more value.
func (o *Origins) Trace(v *Value) {
	for pending := []*Value{v}; len(pending) > 0; {
		v, pending = pending[len(pending)-1], pending[:len(pending)-1]
		if v == nil || o.seen[v] {
			continue
		}
		o.seen[v] = true
		if !v.IsCollection() {
			o.found(v.pos)
		}
		for _, f := range v.fields {
			if f.SensitiveKey {
				o.found(f.Pos)
			}
		}
		for _, span := range v.spans {
			o.found(span.Pos)
			pending = append(pending, span.Source)
		}
		pending = append(append(append(pending, v.source), v.Parts()...), v.branches...)
	}
}
