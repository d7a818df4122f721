package stored

import (
	"slices"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Defaults fills in defaults as the server does: a schema's own, and those that a
// built-in kind has in code. Each list item gets them by itself, from its own
// fields, and doing it twice changes nothing.
func Defaults(v *tree.Value, node *kinds.Node) *tree.Value {
	return defaulter{fromCode: true}.value(v, node)
}

// SchemaDefaults fills in only the defaults that the schema has. Server-side apply
// knows no others when it tells a list's items apart.
func SchemaDefaults(v *tree.Value, node *kinds.Node) *tree.Value { return defaulter{}.value(v, node) }

// DefaultOf returns the default of an object's field, or nil if it has none or if
// that depends on other fields.
func DefaultOf(parent *kinds.Node, key string) *tree.Value {
	switch property := parent.Property(key); {
	case property == nil:
		return nil
	case property.Default != nil || !parent.GoTyped:
		return property.Default
	}
	return constantDefaults()[parent.Definition].Get(key)
}

// MaxDefaultsSize bounds the JSON that defaults may add. By default, etcd takes 1.5 MiB in all.
const MaxDefaultsSize = 8 << 20

// HasTooManyDefaults reports whether a schema's defaults would add more than
// MaxDefaultsSize to a value. It fills in none, and stops once it knows.
func HasTooManyDefaults(v *tree.Value, node *kinds.Node) bool {
	return defaultsSize(v, node, 0, 0) > MaxDefaultsSize
}

func defaultsSize(v *tree.Value, node *kinds.Node, size, nesting int) int {
	if node == nil || size > MaxDefaultsSize || nesting > maxDefaultNesting {
		return size
	}
	if v.IsNull() && node.Default != nil && nesting == 0 {
		return defaultsSize(node.Default, node, size+node.Default.JSONSize(), 1)
	}
	for _, item := range v.Items() {
		size = defaultsSize(item, node.Items, size, nesting)
	}
	for _, field := range v.Fields() {
		if field.Value.Len() > 0 || field.Value.Kind() == tree.Object || field.Value.IsNull() {
			size = defaultsSize(field.Value, node.Field(field.Key), size, nesting)
		}
	}
	for _, property := range node.Defaulted() {
		if v.Kind() == tree.Object && v.Get(property.Name) == nil && (nesting == 0 || !property.Node.Cyclic) {
			size = defaultsSize(property.Default, property.Node, size+len(property.Name)+len(`"":,`)+property.Default.JSONSize(), nesting+1)
		}
	}
	return size
}

// maxDefaultNesting ends a default that, in a cyclic schema, calls for itself.
const maxDefaultNesting = 64

type defaulter struct {
	fromCode bool
	// nesting counts the defaults that the walk is inside of.
	nesting int
}

func (d defaulter) value(v *tree.Value, node *kinds.Node) *tree.Value {
	switch node = node.For(v); {
	case node == nil:
		return v
	case v.IsNull() && node.Default != nil && !node.Nullable:
		return d.filled(node.Default, node)
	case v.Kind() == tree.List:
		return v.MapItems(func(_ int, item *tree.Value) *tree.Value { return d.value(item, node.Items) })
	case v.Kind() != tree.Object || d.nesting > maxDefaultNesting:
		return v
	}
	if d.fromCode && node.GoTyped && !v.IsOpen() {
		v = withCodedDefaults(v, node)
	}
	v = v.MapFields(func(field tree.Field) *tree.Value {
		property := node.Property(field.Key)
		if property != nil && property.Default != nil &&
			(field.Value.IsNull() && !property.Node.Nullable || node.GoTyped && Omitted(field.Value, node, field.Key)) {
			return d.filled(property.Default, property.Node)
		}
		if node.GoTyped && field.Key == "inlineVolumeSpec" {
			return field.Value // a PersistentVolume's spec has its defaults only in a PersistentVolume
		}
		if kind := field.Value.Kind(); kind != tree.Null && kind != tree.List && kind != tree.Object {
			return field.Value
		}
		return d.value(field.Value, node.Field(field.Key))
	})
	fields := slices.Clip(v.Fields())
	for _, property := range node.Defaulted() {
		if v.Get(property.Name) == nil && !v.IsOpen() && (d.nesting == 0 || !property.Node.Cyclic) {
			fields = append(fields, tree.Field{Key: property.Name, Value: d.filled(property.Default, property.Node)})
		}
	}
	if len(fields) == v.Len() {
		return v
	}
	return v.WithFields(fields)
}

func (d defaulter) filled(fallback *tree.Value, node *kinds.Node) *tree.Value {
	d.nesting++
	return d.value(fallback, node)
}

// withCodedDefaults fills one object of a built-in kind, but not what is below it.
func withCodedDefaults(v *tree.Value, node *kinds.Node) *tree.Value {
	object := goStruct{v, node}
	if compute := computedDefaults()[node.Definition]; compute != nil {
		compute(&object)
	}
	for _, field := range constantDefaults()[node.Definition].Fields() {
		object.fill(field.Key, field.Value)
	}
	return object.Value
}
