package differential

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// sample is a manifest that the server accepts.
type sample struct {
	Request
	texts []*tree.Value // all that it holds, to make clashes and references with
}

// site is a place to mutate. Its value is nil for a declared field that is absent.
type site struct {
	sample *sample
	path   diag.Path
	node   *kinds.Node
	value  *tree.Value
}

// donorKey is shared by the sites whose values fit each other's places.
func (s site) donorKey() string {
	if s.node != nil && len(s.node.Properties) > 0 {
		return s.node.Definition
	}
	for _, step := range slices.Backward(s.path) {
		if key, isKey := step.Key(); isKey && s.node != nil {
			return fmt.Sprint(key, s.node.Shape)
		}
	}
	return ""
}

type mutator struct {
	random          *rand.Rand
	present, absent []site
	donors          map[string][]*tree.Value
}

func newMutator(samples []Request, random *rand.Rand) *mutator {
	m := &mutator{random: random, donors: map[string][]*tree.Value{}}
	for _, s := range samples {
		m.survey(site{sample: &sample{Request: s}, node: s.Kind.Root, value: s.Object.Without("apiVersion", "kind")})
	}
	return m
}

func (m *mutator) survey(s site) {
	below := func(step diag.Step, node *kinds.Node, value *tree.Value) site {
		return site{s.sample, append(slices.Clip(s.path), step), node, value}
	}
	if len(s.path) > 0 {
		m.present = append(m.present, s)
		m.donors[s.donorKey()] = append(m.donors[s.donorKey()], s.value)
	}
	if s.value.Kind() == tree.String {
		s.sample.texts = append(s.sample.texts, s.value)
	}
	for i, item := range s.value.Items() {
		m.survey(below(diag.Index(i), s.node.Item(), item))
	}
	for _, field := range s.value.Fields() {
		m.survey(below(diag.Key(field.Key), s.node.Field(field.Key), field.Value))
	}
	for name := range s.node.PropertyNames() {
		if s.value.Kind() == tree.Object && s.value.Get(name) == nil && (len(s.path) > 0 || name != "apiVersion" && name != "kind") {
			m.absent = append(m.absent, below(diag.Key(name), s.node.Field(name), nil))
		}
	}
}

func pick[T any](m *mutator, choices []T) T { return choices[m.random.IntN(len(choices))] }

func (m *mutator) chance(percent int) bool { return m.random.IntN(100) < percent }

// next returns a sample, and the same with one edit.
func (m *mutator) next() (original, mutant Request) {
	s := pick(m, m.present)
	if m.chance(30) {
		s = pick(m, m.absent)
	}
	value := m.change(s)
	edit := "removed"
	if value != nil {
		edit = "set to " + tree.Shorten(string(Encode(value)), 400)
	}
	original = s.sample.Request
	return original, Request{
		Kind: original.Kind, Object: Replace(original.Object, s.path, value), History: fmt.Sprintf("%s; %s %s", original.History, s.path, edit),
	}
}

// change returns a site's new value, or nil to remove it.
func (m *mutator) change(s site) *tree.Value {
	switch roll := m.random.IntN(100); {
	case s.value == nil:
		return m.invent(s)
	case roll < 10:
		return nil
	case roll < 14:
		return fromGo(nil)
	case roll < 16:
		return fromGo(pick(m, wrongTypes()))
	case roll < 35:
		return m.invent(s)
	case s.value.Kind() == tree.List && s.value.Len() > 0:
		return m.changeList(s)
	case s.node != nil && s.node.Values != nil:
		return m.changeMap(s)
	case s.value.Kind() == tree.String && roll < 50:
		text := s.value.Text()
		return fromGo(pick(m, []string{strings.ToUpper(text), strings.ToLower(text), text + "x", text + " ", text + "-", text + "/", "/" + text, text[len(text)/2:]}))
	case s.value.Kind() == tree.Number && roll < 50:
		return fromGo(s.value.Float() + pick(m, []float64{-1, 1}))
	}
	return m.invent(s)
}

func (m *mutator) changeList(s site) *tree.Value {
	items := slices.Clone(s.value.Items())
	switch m.random.IntN(6) {
	case 0:
		items = append(items, pick(m, items))
	case 1:
		items = slices.Repeat(items, pick(m, []int{2, 4, 33}))
	case 2:
		slices.Reverse(items)
	default:
		items = append(items, m.invent(site{s.sample, s.path, s.node.Item(), nil}))
	}
	return tree.NewList(items, tree.Pos{})
}

func (m *mutator) changeMap(s site) *tree.Value {
	key := pick(m, edgeKeys())
	if m.chance(40) {
		key = pick(m, edgeTexts())
	}
	if s.value.Len() == 0 || m.chance(50) {
		return s.value.With(key, m.invent(site{s.sample, s.path, s.node.Values, nil}))
	}
	renamed := pick(m, s.value.Fields())
	return s.value.Without(renamed.Key).With(key, renamed.Value)
}

// invent returns a value of the site's type: one seen in such a place, or one from the edges.
func (m *mutator) invent(s site) *tree.Value {
	if donors := m.donors[s.donorKey()]; len(donors) > 0 && m.chance(35) {
		return pick(m, donors)
	}
	switch node := s.node; {
	case node == nil || node.Shape == kinds.Any:
		return fromGo(pick(m, wrongTypes()))
	case len(node.Enum) > 0 && m.chance(60):
		return pick(m, node.Enum)
	case node.Shape == kinds.Bool:
		return fromGo(m.chance(60))
	case node.Shape == kinds.Quantity:
		return fromGo(pick(m, edgeQuantities()))
	case node.Shape == kinds.Integer || node.Shape == kinds.Number || node.Shape == kinds.IntOrString && m.chance(50):
		return fromGo(pick(m, edgeIntegers()))
	case node.Shape == kinds.List || node.Shape == kinds.Object:
		return m.inventCollection(s)
	case m.chance(15):
		return pick(m, s.sample.texts)
	}
	return fromGo(pick(m, edgeTexts()))
}

func (m *mutator) inventCollection(s site) *tree.Value {
	if s.node.Shape == kinds.List {
		if m.chance(25) {
			return fromGo([]any{})
		}
		return tree.NewList([]*tree.Value{m.invent(site{s.sample, s.path, s.node.Items, nil})}, tree.Pos{})
	}
	s.value = fromGo(map[string]any{})
	switch {
	case m.chance(25):
	case s.node.Values != nil:
		return m.changeMap(s)
	default:
		for _, property := range s.node.Properties {
			if m.random.IntN(len(s.node.Properties)) == 0 || slices.Contains(s.node.Required, property.Name) && m.chance(80) {
				s.value = s.value.With(property.Name, m.invent(site{s.sample, diag.Path{diag.Key(property.Name)}, property.Node, nil}))
			}
		}
	}
	return s.value
}

// Replace returns the tree with another value at path, or with none.
func Replace(v *tree.Value, path diag.Path, value *tree.Value) *tree.Value {
	if len(path) == 0 {
		return value
	}
	if i, isIndex := path[0].Index(); isIndex {
		items := slices.Clone(v.Items())
		if items[i] = Replace(items[i], path[1:], value); items[i] == nil {
			items = slices.Delete(items, i, i+1)
		}
		return tree.NewList(items, tree.Pos{})
	}
	key, _ := path[0].Key()
	if value = Replace(v.Get(key), path[1:], value); value == nil {
		return v.Without(key)
	}
	return v.With(key, value)
}

func fromGo(data any) *tree.Value {
	value, _ := tree.FromGo(data) // only ever given JSON data
	return value
}

// within returns a mutator of only the sites at, above or below a field of a definition, or
// nil if there are none. The field has dots between its keys, and is empty for any.
func (m *mutator) within(definition, field string) *mutator {
	isOutside := func(s site) bool {
		node := s.sample.Kind.Root
		for i, step := range s.path {
			if node != nil && node.Definition == definition && startsAlike(s.path[i:], field) {
				return false
			}
			if key, isKey := step.Key(); isKey {
				node = node.Field(key)
			} else {
				node = node.Item()
			}
		}
		return true
	}
	sites := slices.DeleteFunc(slices.Concat(m.present, m.absent), isOutside)
	if len(sites) == 0 {
		return nil
	}
	return &mutator{random: m.random, present: sites, absent: sites, donors: m.donors}
}

func startsAlike(path diag.Path, field string) bool {
	for i, key := range strings.Split(field, ".") {
		if field != "" && i < len(path) && path[i] != diag.Key(key) {
			return false
		}
	}
	return true
}
