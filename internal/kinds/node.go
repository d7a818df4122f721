// Package kinds is the schema model: immutable nodes, the kinds that they
// describe, and the registry that finds a kind. Packages schema and openapi are
// its public face.
package kinds

import (
	"iter"
	"regexp"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/internal/kinds/jsonschema"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Shape is the kind of value that a node takes.
type Shape uint8

// The shapes. An Object has Properties, Values or both.
const (
	Any Shape = iota
	Bool
	Integer
	Number
	String
	IntOrString
	Quantity
	List
	Object
)

// Noun names the shape in a message: "an integer".
func (s Shape) Noun() string {
	return [...]string{"any value", "a boolean", "an integer", "a number", "a string",
		"an integer or a string", "a quantity", "a list", "an object"}[s]
}

// Fits reports whether a known value that is not null has the shape.
func (s Shape) Fits(v *tree.Value) bool {
	_, whole := v.Int()
	switch kind := v.Kind(); s {
	case Bool:
		return kind == tree.Bool
	case Integer:
		return whole
	case Number:
		return kind == tree.Number
	case String:
		return kind == tree.String
	case IntOrString:
		return whole || kind == tree.String
	case Quantity:
		return kind == tree.Number || kind == tree.String
	case List:
		return kind == tree.List
	case Object:
		return kind == tree.Object
	default:
		return true
	}
}

// Node describes one value. Nodes are shared, may form cycles, and never change
// once they are built. A nil *Node stands for a free-form value, and the
// methods accept it.
type Node struct {
	Shape       Shape
	Format      string
	Description string
	// Definition is the name of the OpenAPI definition that this node is, such
	// as "io.k8s.api.core.v1.Container". It is empty for an inline schema.
	Definition string
	// GoTyped is set where the server decodes into a Go type instead of checking
	// a schema. There null is the zero value, and Required and Enum are hints.
	GoTyped         bool
	Nullable        bool
	PreserveUnknown bool
	// Resource is set at the root of a custom resource and on an embedded one.
	// Its metadata property is ObjectMeta, and DeclaredMetadata is what the CRD
	// itself says of it.
	Resource         bool
	DeclaredMetadata *Node
	// Plain is set in an API that is not Kubernetes'. There Schemas decide which
	// values are valid, and Required and Enum only describe them.
	Plain   bool
	Schemas []*jsonschema.Schema
	// Cyclic is set on a definition that holds itself.
	Cyclic bool

	Properties []Property // sorted by name
	Values     *Node      // additionalProperties
	Items      *Node
	ListType   string // "", "atomic", "set" or "map"
	ListKeys   []string
	MapType    string
	Default    *tree.Value

	Required []string
	Enum     []*tree.Value
	// Constraints is nil on most nodes.
	Constraints *Constraints
	Rules       []Rule

	byName    propertyIndex
	defaulted []*Property
	// brancher is set on a Plain node that has branches.
	brancher *RESTBuilder
	// shapeIsImplied is set where no type is given, and properties or items suggest one.
	shapeIsImplied bool

	typeOnce sync.Once
	tfType   tftypes.Type
	dynamic  bool
}

// Property is a declared field. Its default and description stand here, since
// they may be written beside a reference to a shared node.
type Property struct {
	Name        string
	Node        *Node
	Default     *tree.Value
	Description string
	// Pointer is set on a built-in field whose zero value differs from absence.
	Pointer bool
	// A ReadOnly field is only in responses, and a WriteOnly one only in requests.
	ReadOnly, WriteOnly bool
}

// Constraints are a node's limits on values. A nil limit is absent.
type Constraints struct {
	Minimum, Maximum, MultipleOf       *tree.Value
	ExclusiveMinimum, ExclusiveMaximum bool
	MinLength, MaxLength               *int64
	MinItems, MaxItems                 *int64
	MinProperties, MaxProperties       *int64
	UniqueItems                        bool
	Pattern                            string
	// Regexp compiles Pattern on first use. It is nil without a pattern.
	Regexp              func() (*regexp.Regexp, error)
	AllOf, AnyOf, OneOf []*Node
	Not                 *Node
}

// Rule is one entry of x-kubernetes-validations.
type Rule struct {
	Rule, Message, MessageExpression, FieldPath, Reason string
	OptionalOldSelf                                     bool
}

// Property returns a declared field, or nil.
func (n *Node) Property(name string) *Property {
	if n == nil {
		return nil
	}
	return n.byName.find(n.Properties, name)
}

// PropertyNames yields the declared names in order.
func (n *Node) PropertyNames() iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 0; n != nil && i < len(n.Properties); i++ {
			if !yield(n.Properties[i].Name) {
				return
			}
		}
	}
}

// WithAllOf yields the node and each schema that it includes by allOf or is an
// alias of, which hold the keywords that it does not repeat.
func (n *Node) WithAllOf() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		seen := map[*Node]bool{nil: true}
		for queue := []*Node{n}; len(queue) > 0; queue = queue[1:] {
			if node := queue[0]; !seen[node] {
				if seen[node] = true; !yield(node) {
					return
				}
				if node.Constraints != nil {
					queue = append(queue, node.Constraints.AllOf...)
				}
			}
		}
	}
}

// Defaulted returns the properties that have a default.
func (n *Node) Defaulted() []*Property {
	if n == nil {
		return nil
	}
	return n.defaulted
}

// Field returns the node of an object's entry, declared or not. It is nil for a
// free-form or an unknown one.
func (n *Node) Field(name string) *Node {
	if n == nil {
		return nil
	}
	if property := n.byName.find(n.Properties, name); property != nil {
		return property.Node
	}
	return n.Values
}

// Item returns the node of a list's items.
func (n *Node) Item() *Node {
	if n == nil {
		return nil
	}
	return n.Items
}

// KeepsNull reports whether a null under this key is data. Everywhere else it
// means that the field is omitted.
func (n *Node) KeepsNull(key string) bool {
	if property := n.Property(key); property != nil {
		return n.Plain && !property.ReadOnly && (property.Node.Nullable || property.Node.Shape == Any && slices.Contains(n.Required, key))
	}
	entry := n.Field(key)
	return entry == nil || entry.Nullable || entry.Shape == Any && !entry.GoTyped
}

// IsKeyed reports whether a list's items are told apart by ListKeys.
func (n *Node) IsKeyed() bool { return n != nil && n.ListType == "map" && len(n.ListKeys) > 0 }

// KeyOf returns an item's value for one of a keyed list's keys, or the key's default.
func (n *Node) KeyOf(item *tree.Value, key string) *tree.Value {
	value := item.Get(key)
	if property := n.Items.Property(key); value.IsNull() && property != nil {
		return property.Default
	}
	return value
}

// ItemIdentity returns what tells an item of a keyed list or a set from the
// others. It reports false if that is not known yet.
func (n *Node) ItemIdentity(item *tree.Value) (string, bool) {
	if !n.IsKeyed() {
		return string(item.AppendIdentity(nil)), !item.HasUnknown()
	}
	identity := make([]byte, 0, 64)
	for _, key := range n.ListKeys {
		if item.IsUnknown() || item.IsOpen() && item.Get(key) == nil {
			return "", false
		}
		value := n.KeyOf(item, key)
		if value.HasUnknown() {
			return "", false
		}
		identity = value.AppendIdentity(identity)
	}
	return string(identity), true
}

// Element returns the node of a list's items or of a map's values, or nil.
func (n *Node) Element() *Node {
	if n == nil || n.Items != nil {
		return n.Item()
	}
	return n.Values
}
