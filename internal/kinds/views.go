package kinds

import (
	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
)

// Packages tfvalue and source lie below this one. Each says in an interface what it
// needs of a schema, and these methods complete a Node for them.

// FieldSchema is Field as a [tfvalue.Schema].
func (n *Node) FieldSchema(name string) tfvalue.Schema { return n.Field(name) }

// ItemSchema is Item as a [tfvalue.Schema].
func (n *Node) ItemSchema() tfvalue.Schema { return n.Item() }

// Declares reports whether the object at a path has a property, and whether a node describes that object at all.
func (n *Node) Declares(path diag.Path, name string) (isDeclared, isDescribed bool) {
	for i := 0; n != nil && i < len(path); i++ {
		if key, isKey := path[i].Key(); isKey {
			n = n.Field(key)
		} else {
			n = n.Items
		}
	}
	return n.Property(name) != nil, n != nil
}
