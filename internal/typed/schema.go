package typed

import (
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/kinds"
)

// A Block is the schema of a resource's body, or of a block in it. The zero Block has no attributes.
type Block struct {
	node *kinds.Node
	// own holds the attributes of a type that edits, which stand for fields elsewhere in the object.
	own map[string]Attribute
}

// Form is the type that the provider gives an attribute, or each element of it.
type Form uint8

// The forms.
const (
	// NotSent is for an attribute that only the provider reads or writes.
	NotSent Form = iota
	Text
	Number
	Bool
	// Nested is for a block, or in the newest types an attribute of the same shape.
	Nested
)

// An Attribute is an attribute or a nested block.
type Attribute struct {
	Form Form
	// IsCollection is set for a list, a set or a map of the form. It is never set for a block.
	IsCollection bool
	// Body is that of a block.
	Body Block

	in Block
	// property is nil if the attribute is not sent, or is a level that the API lacks.
	property *kinds.Property
}

// Schema returns the schema of the type's body. That of a removed API is its successor's.
func (t Type) Schema() Block {
	if successor, found := Lookup(t.Successor); found {
		t = successor
	}
	if own := editorAttributes(t); own != nil {
		return Block{own: own}
	}
	return rootOf(t.APIVersion, t.Kind)
}

// Root returns the API's schema of the type's objects. It is nil for a type that edits.
func (t Type) Root() *kinds.Node { return t.Schema().node }

func rootOf(apiVersion, kind string) Block { return Block{node: builtinKind(apiVersion, kind).Root} }

// name returns the last word of the block's definition, such as "PodSpec".
func (b Block) name() string {
	if b.node == nil {
		return ""
	}
	return b.node.Definition[strings.LastIndexByte(b.node.Definition, '.')+1:]
}

// fullName tells apart definitions of one name, as "discovery.v1.EndpointPort" does.
func (b Block) fullName() string {
	if b.node == nil {
		return ""
	}
	return strings.TrimPrefix(b.node.Definition, "io.k8s.api.")
}

// Attribute returns what a name stands for in the block. It reports false if the API has no such field.
func (b Block) Attribute(name string) (Attribute, bool) {
	if own, found := b.own[name]; found {
		return own, true
	}
	switch {
	case name == "id" || name == "timeouts" || strings.HasPrefix(name, "wait_"), has(notSent, b, name) && !has(sent, b, name):
		return Attribute{}, true
	case b.node == nil:
		return Attribute{}, false
	case has(inlined, b, name):
		return Attribute{Form: Nested, Body: b, in: b}, true
	}
	property := b.property(name)
	if property == nil {
		return Attribute{}, false
	}
	a, node := Attribute{in: b, property: property}, property.Node
	if element := node.Element(); element != nil && len(node.Properties) == 0 {
		a.IsCollection, node = true, element
	}
	switch {
	case node.Shape == kinds.Object:
		a.Form, a.IsCollection, a.Body = Nested, false, Block{node: node}
	case node.Shape == kinds.Bool:
		a.Form = Bool
	case node.Shape == kinds.Integer && !has(integersAsText, b, property.Name):
		a.Form = Number
	default:
		a.Form = Text
	}
	return a, true
}

// property applies the naming rule.
func (b Block) property(attribute string) *kinds.Property {
	if field, found := find(renamed, b, attribute); found {
		return b.node.Property(field)
	}
	byName, folded := foldedProperties(b.node), strings.ReplaceAll(attribute, "_", "")
	if property := byName[folded]; property != nil {
		return property
	}
	for _, plural := range [...]string{folded + "s", folded + "es", strings.TrimSuffix(folded, "y") + "ies"} {
		if property := byName[plural]; property != nil && property.Node.Shape == kinds.List {
			return property
		}
	}
	return nil
}

// folded maps a node to its properties by their names in lower case.
var folded sync.Map

func foldedProperties(node *kinds.Node) map[string]*kinds.Property {
	if known, found := folded.Load(node); found {
		return known.(map[string]*kinds.Property)
	}
	byName := make(map[string]*kinds.Property, len(node.Properties))
	for i := range node.Properties {
		byName[strings.ToLower(node.Properties[i].Name)] = &node.Properties[i]
	}
	folded.Store(node, byName)
	return byName
}

// attributeName returns the provider's name for a field, as well as can be told with no attribute at hand.
func (b Block) attributeName(property *kinds.Property) string {
	for key, field := range renamed {
		if _, attribute, _ := strings.Cut(key, "."); field == property.Name && !strings.HasSuffix(key, "_wo") && b.property(attribute) == property {
			return attribute
		}
	}
	name := snakeCase(property.Name)
	if items := property.Node.Items; items == nil || items.Shape != kinds.Object || has(pluralBlocks, b, name) && b.name() != "ScopeSelector" {
		return name
	}
	if stem, found := strings.CutSuffix(name, "ies"); found {
		return stem + "y"
	}
	if strings.HasSuffix(name, "sses") {
		return strings.TrimSuffix(name, "es")
	}
	return strings.TrimSuffix(name, "s")
}

// pluralBlocks keep the plural of their lists.
var pluralBlocks = setOf("*.match_expressions", "*.match_fields", "*.items", "*.sources", "*.host_aliases", "PodSpec.image_pull_secrets",
	"NetworkPolicyIngressRule.ports", "NetworkPolicyEgressRule.ports", "*.ingress", "*.egress", "*.tls", "*.cluster_role_selectors",
	"*.allowed_topologies", "*.match_label_expressions", "ValidatingAdmissionPolicySpec.validations", "*.audit_annotations",
	"*.match_conditions", "*.variables", "*.resource_rules", "*.exclude_resource_rules")

// snakeCase turns "hostIPC" into "host_ipc", and "clusterIPs" into "cluster_ips".
func snakeCase(field string) string {
	isUpper := func(i int) bool { return i < len(field) && 'A' <= field[i] && field[i] <= 'Z' }
	var name strings.Builder
	for i := range len(field) {
		if i > 0 && isUpper(i) && (!isUpper(i-1) || i+2 < len(field) && !isUpper(i+1)) {
			name.WriteByte('_')
		}
		name.WriteByte(field[i])
	}
	return strings.ToLower(name.String())
}
