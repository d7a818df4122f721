package cast

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

func isDynamic(t tftypes.Type) bool { return t.Is(tftypes.DynamicPseudoType) }

// holds reports whether a type, or any part of it, matches.
func holds(t tftypes.Type, matches func(tftypes.Type) bool) bool {
	var parts []tftypes.Type
	switch t := t.(type) {
	case tftypes.List:
		parts = append(parts, t.ElementType)
	case tftypes.Set:
		parts = append(parts, t.ElementType)
	case tftypes.Map:
		parts = append(parts, t.ElementType)
	case tftypes.Tuple:
		parts = t.ElementTypes
	case tftypes.Object:
		parts = slices.Collect(maps.Values(t.AttributeTypes))
	}
	return matches(t) || slices.ContainsFunc(parts, func(part tftypes.Type) bool { return holds(part, matches) })
}

// concreteType returns the type that Terraform gives a value when it decodes it:
// the declared one, with each dynamic part replaced by the type of its content.
func concreteType(v tftypes.Value) tftypes.Type {
	var items []tftypes.Value
	var entries map[string]tftypes.Value
	if !v.IsKnown() || v.IsNull() || v.As(&items) != nil && v.As(&entries) != nil {
		return v.Type()
	}
	switch t := v.Type().(type) {
	case tftypes.Tuple:
		elements := make([]tftypes.Type, len(items))
		for i, item := range items {
			elements[i] = concreteType(item)
		}
		return tftypes.Tuple{ElementTypes: elements}
	case tftypes.Object:
		attributes := make(map[string]tftypes.Type, len(entries))
		for name, entry := range entries {
			attributes[name] = concreteType(entry)
		}
		return tftypes.Object{AttributeTypes: attributes}
	case tftypes.List:
		return tftypes.List{ElementType: elementType(items, t.ElementType)}
	case tftypes.Set:
		return tftypes.Set{ElementType: elementType(items, t.ElementType)}
	case tftypes.Map:
		return tftypes.Map{ElementType: elementType(slices.Collect(maps.Values(entries)), t.ElementType)}
	}
	return v.Type()
}

// elementType takes elements that are already known to be alike.
func elementType(elements []tftypes.Value, declared tftypes.Type) tftypes.Type {
	if len(elements) == 0 {
		return declared
	}
	return concreteType(elements[0])
}
