package stored

import (
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// goStruct is an object of a built-in kind while it is being filled in. It reads
// as the server's Go type does: a zero value that is no pointer is not set.
type goStruct struct {
	*tree.Value
	node *kinds.Node
}

func (s *goStruct) isSet(key string) bool {
	value := s.Get(key)
	return value.Kind() == tree.Object && s.node.Field(key).Element() == nil || !Omitted(value, s.node, key)
}

// get returns a field's value, or else its constant default.
func (s *goStruct) get(key string) *tree.Value {
	if s.isSet(key) {
		return s.Get(key)
	}
	return DefaultOf(s.node, key)
}

func (s *goStruct) set(key string, value *tree.Value) { s.Value = s.With(key, value) }

// fill sets a field that is not set, unless the value is nil or the release lacks the field.
func (s *goStruct) fill(key string, value *tree.Value) {
	if value != nil && s.node.Property(key) != nil && !s.isSet(key) {
		s.set(key, value)
	}
}

// fillFrom fills a field with what derive makes of others, or with an unknown if one of them is.
func (s *goStruct) fillFrom(key string, derive func() *tree.Value, sources ...string) {
	for _, source := range sources {
		if s.Get(source).IsUnknown() {
			s.fill(key, tree.NewUnknown(tree.Pos{}))
			return
		}
	}
	s.fill(key, derive())
}

// edit changes the object under a key, and makes it if it is absent and gains a field.
func (s *goStruct) edit(key string, change func(*goStruct)) {
	child := goStruct{s.Get(key), s.node.Field(key)}
	if before := child.Value; (before.IsNull() || before.Kind() == tree.Object) && !before.IsOpen() {
		if change(&child); child.Value != before {
			s.set(key, child.Value)
		}
	}
}

// editEach changes every object in the list under a key.
func (s *goStruct) editEach(key string, change func(*goStruct)) {
	list := s.Get(key)
	changed := list.MapItems(func(_ int, item *tree.Value) *tree.Value {
		child := goStruct{item, s.node.Field(key).Item()}
		if item.Kind() == tree.Object && !item.IsOpen() {
			change(&child)
		}
		return child.Value
	})
	if changed != list {
		s.set(key, changed)
	}
}

// fillEntries gives the map under a key the entries of another that it lacks.
func (s *goStruct) fillEntries(key string, from *tree.Value) {
	entries := s.Get(key)
	if entries.IsUnknown() || entries.IsOpen() {
		return
	}
	var missing []tree.Field
	for _, field := range from.Fields() {
		if entries.Get(field.Key) == nil {
			missing = append(missing, field)
		}
	}
	if len(missing) > 0 {
		s.set(key, entries.WithFields(append(entries.Fields()[:entries.Len():entries.Len()], missing...)))
	}
	if from.IsUnknown() || from.IsOpen() {
		s.set(key, entries.WithFields(s.Get(key).Fields()).AsOpen())
	}
}

func text(s string) *tree.Value   { return tree.NewString(s, tree.Pos{}) }
func integer(n int64) *tree.Value { return tree.NewInt(n, tree.Pos{}) }
func boolean(b bool) *tree.Value  { return tree.NewBool(b, tree.Pos{}) }
func emptyObject() *tree.Value    { return tree.NewObject(nil, tree.Pos{}) }

func textList(texts ...string) *tree.Value {
	items := make([]*tree.Value, len(texts))
	for i, s := range texts {
		items[i] = text(s)
	}
	return tree.NewList(items, tree.Pos{})
}

// when returns the value if the condition holds, and else nil, which fills nothing.
func when(condition bool, value *tree.Value) *tree.Value {
	if condition {
		return value
	}
	return nil
}
