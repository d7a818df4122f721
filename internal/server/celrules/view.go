package celrules

import (
	"k8s.io/apiserver/pkg/cel/common"

	"github.com/morphcheck/morphcheck/internal/kinds"
)

// view shows a node as the schema that Kubernetes' CEL packages read, with its
// maps built once. They read no constraint but the sizes, required and the enum.
type view struct {
	node       *kinds.Node
	limits     kinds.Constraints
	properties map[string]common.Schema
	element    *view
}

func newView(node *kinds.Node) *view {
	if node == nil || node.Cyclic {
		return &view{node: &kinds.Node{PreserveUnknown: true}}
	}
	v := &view{node: node}
	if node.Constraints != nil {
		v.limits = *node.Constraints
	}
	if element := node.Element(); element != nil && (element.Shape != kinds.Any || element.PreserveUnknown) {
		v.element = newView(element)
	}
	if len(node.Properties) > 0 {
		v.properties = make(map[string]common.Schema, len(node.Properties))
	}
	for _, property := range node.Properties {
		if node.Resource && property.Name == "metadata" {
			v.properties[property.Name] = metadataView()
		} else {
			v.properties[property.Name] = newView(property.Node)
		}
	}
	return v
}

// metadataView has the two fields of metadata that a rule may read.
func metadataView() *view {
	text := &view{node: &kinds.Node{Shape: kinds.String}}
	return &view{node: &kinds.Node{Shape: kinds.Object}, properties: map[string]common.Schema{"name": text, "generateName": text}}
}

func (v *view) Type() string {
	return [...]string{kinds.Bool: "boolean", kinds.Integer: "integer", kinds.Number: "number",
		kinds.String: "string", kinds.List: "array", kinds.Object: "object"}[v.node.Shape]
}

func (v *view) Items() common.Schema {
	if v.node.Shape != kinds.List || v.element == nil {
		return nil
	}
	return v.element
}

func (v *view) AdditionalProperties() common.SchemaOrBool {
	if v.node.Shape != kinds.Object || v.element == nil {
		return nil
	}
	return v.element
}

func (v *view) Enum() []any {
	var values []any
	for _, value := range v.node.Enum {
		values = append(values, value.ToGo())
	}
	return values
}

func (v *view) IsXIntOrString() bool {
	return v.node.Shape == kinds.IntOrString || v.node.Shape == kinds.Quantity
}

func (v *view) Allows() bool                         { return true }
func (v *view) Schema() common.Schema                { return v }
func (v *view) Format() string                       { return v.node.Format }
func (v *view) Properties() map[string]common.Schema { return v.properties }
func (v *view) Default() any                         { return v.node.Default.ToGo() }
func (v *view) Required() []string                   { return v.node.Required }
func (v *view) Nullable() bool                       { return v.node.Nullable }
func (v *view) MaxItems() *int64                     { return v.limits.MaxItems }
func (v *view) MaxLength() *int64                    { return v.limits.MaxLength }
func (v *view) MaxProperties() *int64                { return v.limits.MaxProperties }
func (v *view) IsXEmbeddedResource() bool            { return v.node.Resource }
func (v *view) IsXPreserveUnknownFields() bool       { return v.node.PreserveUnknown }
func (v *view) XListType() string                    { return v.node.ListType }
func (v *view) XListMapKeys() []string               { return v.node.ListKeys }
func (v *view) XMapType() string                     { return v.node.MapType }
func (v *view) WithTypeAndObjectMeta() common.Schema { return v }

// The interface asks for these too, though CEL does not read them.

func (v *view) Pattern() string                       { return v.limits.Pattern }
func (v *view) MinItems() *int64                      { return v.limits.MinItems }
func (v *view) MinLength() *int64                     { return v.limits.MinLength }
func (v *view) MinProperties() *int64                 { return v.limits.MinProperties }
func (v *view) UniqueItems() bool                     { return v.limits.UniqueItems }
func (v *view) IsExclusiveMinimum() bool              { return false }
func (v *view) IsExclusiveMaximum() bool              { return false }
func (v *view) Minimum() *float64                     { return nil }
func (v *view) Maximum() *float64                     { return nil }
func (v *view) MultipleOf() *float64                  { return nil }
func (v *view) AllOf() []common.Schema                { return nil }
func (v *view) AnyOf() []common.Schema                { return nil }
func (v *view) OneOf() []common.Schema                { return nil }
func (v *view) Not() common.Schema                    { return nil }
func (v *view) XValidations() []common.ValidationRule { return nil }
