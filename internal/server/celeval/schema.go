package celeval

import (
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/common"

	"github.com/morphcheck/morphcheck/internal/kinds"
)

// schema shows a node in the form that Kubernetes' CEL packages read, with its
// maps built once. They read no constraint but the sizes, required and the enum.
type schema struct {
	node       *kinds.Node
	limits     kinds.Constraints
	properties map[string]common.Schema
	// escaped holds the names that a rule spells otherwise, by that spelling.
	escaped map[string]string
	element *schema
}

// SchemaOf returns the schema of a node, which is nil for a free-form value.
func SchemaOf(node *kinds.Node) common.Schema { return schemaOf(node) }

func schemaOf(node *kinds.Node) *schema {
	if node == nil || node.Cyclic {
		return &schema{node: &kinds.Node{PreserveUnknown: true}}
	}
	v := &schema{node: node}
	if node.Constraints != nil {
		v.limits = *node.Constraints
	}
	if element := node.Element(); element != nil && (element.Shape != kinds.Any || element.PreserveUnknown) {
		v.element = schemaOf(element)
	}
	if len(node.Properties) > 0 {
		v.properties = make(map[string]common.Schema, len(node.Properties))
	}
	for _, property := range node.Properties {
		if spelling, _ := apiservercel.Escape(property.Name); spelling != property.Name && spelling != "" {
			if v.escaped == nil {
				v.escaped = map[string]string{}
			}
			v.escaped[spelling] = property.Name
		}
		if node.Resource && property.Name == "metadata" {
			v.properties[property.Name] = metadataSchema()
		} else {
			v.properties[property.Name] = schemaOf(property.Node)
		}
	}
	return v
}

// metadataSchema has the two fields of metadata that a rule may read.
func metadataSchema() *schema {
	text := &schema{node: &kinds.Node{Shape: kinds.String}}
	return &schema{node: &kinds.Node{Shape: kinds.Object}, properties: map[string]common.Schema{"name": text, "generateName": text}}
}

func (v *schema) Type() string {
	return [...]string{kinds.Bool: "boolean", kinds.Integer: "integer", kinds.Number: "number",
		kinds.String: "string", kinds.List: "array", kinds.Object: "object"}[v.node.Shape]
}

func (v *schema) Items() common.Schema {
	if v.node.Shape != kinds.List || v.element == nil {
		return nil
	}
	return v.element
}

func (v *schema) AdditionalProperties() common.SchemaOrBool {
	if v.node.Shape != kinds.Object || v.element == nil {
		return nil
	}
	return v.element
}

func (v *schema) Enum() []any {
	var values []any
	for _, value := range v.node.Enum {
		values = append(values, value.ToGo())
	}
	return values
}

func (v *schema) IsXIntOrString() bool {
	return v.node.Shape == kinds.IntOrString || v.node.Shape == kinds.Quantity
}

func (v *schema) Allows() bool                         { return true }
func (v *schema) Schema() common.Schema                { return v }
func (v *schema) Format() string                       { return v.node.Format }
func (v *schema) Properties() map[string]common.Schema { return v.properties }
func (v *schema) Default() any                         { return v.node.Default.ToGo() }
func (v *schema) Required() []string                   { return v.node.Required }
func (v *schema) Nullable() bool                       { return v.node.Nullable }
func (v *schema) MaxItems() *int64                     { return v.limits.MaxItems }
func (v *schema) MaxLength() *int64                    { return v.limits.MaxLength }
func (v *schema) MaxProperties() *int64                { return v.limits.MaxProperties }
func (v *schema) IsXEmbeddedResource() bool            { return v.node.Resource }
func (v *schema) IsXPreserveUnknownFields() bool       { return v.node.PreserveUnknown }
func (v *schema) XListType() string                    { return v.node.ListType }
func (v *schema) XListMapKeys() []string               { return v.node.ListKeys }
func (v *schema) XMapType() string                     { return v.node.MapType }
func (v *schema) WithTypeAndObjectMeta() common.Schema { return v }

// The interface asks for these too, though CEL does not read them.

func (v *schema) Pattern() string                       { return v.limits.Pattern }
func (v *schema) MinItems() *int64                      { return v.limits.MinItems }
func (v *schema) MinLength() *int64                     { return v.limits.MinLength }
func (v *schema) MinProperties() *int64                 { return v.limits.MinProperties }
func (v *schema) UniqueItems() bool                     { return v.limits.UniqueItems }
func (v *schema) IsExclusiveMinimum() bool              { return false }
func (v *schema) IsExclusiveMaximum() bool              { return false }
func (v *schema) Minimum() *float64                     { return nil }
func (v *schema) Maximum() *float64                     { return nil }
func (v *schema) MultipleOf() *float64                  { return nil }
func (v *schema) AllOf() []common.Schema                { return nil }
func (v *schema) AnyOf() []common.Schema                { return nil }
func (v *schema) OneOf() []common.Schema                { return nil }
func (v *schema) Not() common.Schema                    { return nil }
func (v *schema) XValidations() []common.ValidationRule { return nil }
