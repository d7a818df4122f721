package morph

import (
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/planned"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
	"github.com/morphcheck/morphcheck/schema"
)

// Payload returns the body of a request, ready for an Unstructured. Null is left
// out of declared fields and kept inside free-form values, where it is data. A
// number is an int64, a float64, or a json.Number if a float64 would change it.
// A definition's read-only fields are left out, and null is sent where it is nullable.
//
// With a nil schema nothing is checked or converted. The null attributes of a
// Terraform value are then left out, and any other input is sent as it is.
//
// It has the diagnostics of ToSchema, and one for each value that is still
// unknown. With any error the payload is nil.
func Payload[I Input](input I, s *schema.Schema, options ...Option) (map[string]any, diag.List) {
	value, found := read(input)
	chosen, isTerraform := settingsFor(value, options), value.IsFromTerraform()
	chosen.Reading.OmitNulls = true
	if chosen.omitNullObjects {
		value = nullObjects{unknownIsNull: chosen.omitUnknowns, noSchema: s == nil}.without(value, nodeOf(s))
	}
	switch {
	case s != nil:
		value, found = conformed(value, found, s, chosen)
		value = conform.WithoutReadOnly(value, nodeOf(s), func(diag.Path) {})
	case isTerraform:
		value = withoutFields(value, (*tree.Value).IsNull)
	}
	if found = append(found, chosen.mistakes...); found.HasErrors() {
		return nil, found
	}
	value = leavingOthersValues(value, s, chosen)
	if chosen.omitUnknowns {
		value = withoutUnknowns(value)
	}
	c := findings.New(value)
	if reportUnknowns(c, value); c.Len() == 0 && value.Kind() != tree.Object {
		c.Errorf(diag.CodeType, "is %s, but a request must be an object", value.Describe())
	}
	if c.Len() > 0 {
		return nil, findings.Sorted(append(found, c.Diagnostics()...))
	}
	return value.ToExactGo().(map[string]any), found
}

func leavingOthersValues(request *tree.Value, s *schema.Schema, chosen settings) *tree.Value {
	if chosen.priorManifest == nil || len(chosen.computed) == 0 {
		return request
	}
	before, _ := conformed(chosen.priorManifest, nil, s, chosen)
	live := conform.Lenient(known(chosen.priorObject), nodeOf(s))
	return planned.LeavingOthersValues(request, before, live, nodeOf(s), func(d planned.Departure) bool {
		return !d.Live.IsNull() && fieldpath.AnyCovers(chosen.computed, d.Path)
	})
}

// nullObjects finds the objects that only stand for absent ones.
type nullObjects struct{ unknownIsNull, noSchema bool }

func (n nullObjects) without(v *tree.Value, node *kinds.Node) *tree.Value {
	if !n.noSchema && (node == nil || node.PreserveUnknown && len(node.Properties) == 0) {
		return v // in a free-form value, null is data
	}
	v = v.MapItems(func(_ int, item *tree.Value) *tree.Value { return n.without(item, node.Item()) })
	return v.MapFields(func(field tree.Field) *tree.Value {
		value := n.without(field.Value, node.Field(field.Key))
		mayBeAbsent := n.noSchema || node.Field(field.Key).HasFixedFields()
		if mayBeAbsent && len(field.Value.Fields()) > 0 && !slices.ContainsFunc(value.Fields(), n.isSet) {
			return nil
		}
		return value
	})
}

func (n nullObjects) isSet(field tree.Field) bool {
	return !field.Value.IsNull() && (!n.unknownIsNull || !field.Value.IsUnknown())
}

// withoutFields drops, at any depth, the fields whose values match.
func withoutFields(v *tree.Value, matches func(*tree.Value) bool) *tree.Value {
	return v.Rewrite(func(part *tree.Value) *tree.Value {
		return part.MapFields(func(field tree.Field) *tree.Value {
			if matches(field.Value) {
				return nil
			}
			return field.Value
		})
	})
}

func withoutUnknowns(v *tree.Value) *tree.Value {
	return withoutFields(v, (*tree.Value).IsUnknown).Rewrite(func(part *tree.Value) *tree.Value {
		if !slices.ContainsFunc(part.Items(), (*tree.Value).IsUnknown) {
			return part
		}
		return tree.NewList(slices.DeleteFunc(slices.Clone(part.Items()), (*tree.Value).IsUnknown), part.Pos())
	})
}

func reportUnknowns(c *findings.Collector, v *tree.Value) {
	if v.IsUnknown() {
		c.Errorf(diag.CodeValue, "is not known yet, so it cannot be sent")
	}
	if !v.HasUnknown() {
		return
	}
	for i, item := range v.Items() {
		c.Push(diag.Index(i))
		reportUnknowns(c, item)
		c.Pop()
	}
	for _, field := range v.Fields() {
		c.Push(diag.Key(field.Key))
		reportUnknowns(c, field.Value)
		c.Pop()
	}
}
