package typed

import (
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Pending is what the provider has yet to do with an attribute whose value is not known.
type Pending struct {
	// Octal, Base64 and Digits say how text is read: as a file mode, as bytes, or as a number if it is one.
	Octal, Base64, Digits bool
	// Unset is the value besides null that is not sent, if leaving it out makes a difference.
	Unset *tree.Value
	// Default is sent in place of null. It may be nil.
	Default *tree.Value
	// Reorders is set for a set, whose items go in an order of the provider's own.
	Reorders bool
	// Renames is set if the value holds attributes in turn.
	Renames bool
}

// ConvertPending is Convert for code that is to be rewritten. It also says, by the
// position of each attribute that is not wholly known, what is left to do with it.
func (t Type) ConvertPending(attributes *tree.Value) (Conversion, map[tree.Pos]Pending) {
	c := &converter{pending: map[tree.Pos]Pending{}}
	c.resource(t, attributes)
	return c.Conversion, c.pending
}

func (c *converter) notePending(a Attribute, v *tree.Value) {
	if c.pending == nil || !v.HasUnknown() || a.Form == Nested && !v.IsUnknown() {
		return
	}
	node, name := a.property.Node, a.property.Name
	p := Pending{Octal: isFileMode(a), Base64: node.Format == "byte", Digits: node.Shape == kinds.IntOrString, Renames: a.Form == Nested}
	_, p.Reorders = setSuffix(c.kind, a)
	if value, has := c.defaultsOf(a.in)[name]; has {
		p.Default, _ = tree.FromGo(value)
	}
	switch {
	case a.IsCollection || p.Octal || p.Default != nil:
	case a.Form == Text && (a.property.Pointer || node.Shape == kinds.Integer):
		p.Unset = tree.NewString("", v.Pos())
	case a.Form == Number && has(zeroIsUnset, a.in, name):
		p.Unset = tree.NewInt(0, v.Pos())
	}
	c.pending[v.Pos()] = p
}

// Field returns the API's name for the attribute, and whether that is a list. The name is empty if the API has no such level.
func (a Attribute) Field() (name string, isList bool) {
	if a.property == nil {
		return "", false
	}
	return a.property.Name, a.property.Node.Shape == kinds.List
}
