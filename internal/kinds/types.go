package kinds

import "github.com/hashicorp/terraform-plugin-go/tftypes"

// Type returns the node's Terraform type, which is never nil. It is shared, and
// must not be changed.
//
// No list or map has a dynamic part in its element type: Terraform's decoder
// panics on one whose elements differ. Such a collection is dynamic as a whole,
// and its value is a tuple or an object.
func (n *Node) Type() tftypes.Type {
	if n == nil {
		return tftypes.DynamicPseudoType
	}
	n.typeOnce.Do(func() { n.tfType, n.dynamic = n.deriveType() })
	return n.tfType
}

// IsDynamic reports whether the node's own type is DynamicPseudoType.
func (n *Node) IsDynamic() bool { return n.Type().Is(tftypes.DynamicPseudoType) }

// HasFixedFields reports whether the node's type is an object with every
// declared attribute, rather than a map or a shape taken from the data.
func (n *Node) HasFixedFields() bool {
	return n != nil && n.Shape == Object && n.Values == nil && !n.PreserveUnknown && !n.Cyclic
}

func (n *Node) holdsDynamic() bool {
	n.Type()
	return n == nil || n.dynamic
}

func (n *Node) deriveType() (t tftypes.Type, holdsDynamic bool) {
	switch {
	case n.PreserveUnknown || n.Cyclic:
	case n.Shape == Bool:
		return tftypes.Bool, false
	case n.Shape == Integer || n.Shape == Number:
		return tftypes.Number, false
	case n.Shape == String:
		return tftypes.String, false
	case n.Shape == List && !n.Items.holdsDynamic():
		return tftypes.List{ElementType: n.Items.Type()}, false
	case n.HasFixedFields():
		attributes := make(map[string]tftypes.Type, len(n.Properties))
		for _, property := range n.Properties {
			attributes[property.Name] = property.Node.Type()
			holdsDynamic = holdsDynamic || property.Node.holdsDynamic()
		}
		return tftypes.Object{AttributeTypes: attributes}, holdsDynamic
	case n.Shape == Object && len(n.Properties) == 0 && !n.Values.holdsDynamic():
		return tftypes.Map{ElementType: n.Values.Type()}, false
	}
	return tftypes.DynamicPseudoType, true
}
