package kinds

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Definition is the target of a $ref: a schema to build, or a finished node
// that stands in for it.
type Definition struct {
	Name    string
	Source  *tree.Value
	GoTyped bool
	Node    *Node
}

// shared identifies a schema that is built only once: a definition by its $ref,
// or one that takes in a definition's properties, and so could hold itself.
type shared struct {
	ref    string
	source *tree.Value
}

// Builder builds nodes from schemas as Kubernetes' server reads them. It is safe for
// concurrent use, and builds each definition once.
type Builder struct {
	// Resolve finds the target of a $ref. It is nil for a CRD, which has none.
	// It gives the same Source each time.
	Resolve func(ref string) (Definition, error)
	// ObjectMeta returns the metadata node that each custom resource gets.
	ObjectMeta func() (*Node, error)

	mutex sync.Mutex
	built map[shared]*Node
}

// Resource builds the root of a custom resource. The schema stands at path in
// its file, and an error is a diag.Diagnostic that says where it is broken.
func (b *Builder) Resource(source *tree.Value, path diag.Path) (*Node, error) {
	return b.run(path, func(r *build) *Node { return r.inline(source, true) })
}

// Reference builds the definition that ref names.
func (b *Builder) Reference(ref string) (*Node, error) {
	return b.run(nil, func(r *build) *Node { return r.reference(tree.NewString(ref, tree.Pos{})) })
}

func (b *Builder) run(path diag.Path, root func(*build) *Node) (*Node, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	r := &build{Builder: b, path: slices.Clone(path), visits: map[shared]*visit{}, scalars: map[scalarType]*Node{}}
	node := root(r)
	if r.err != nil {
		return nil, r.err // keep nothing, or the next result would depend on this one
	}
	if b.built == nil {
		b.built = map[shared]*Node{}
	}
	for id, visit := range r.visits {
		b.built[id] = visit.node
	}
	return node, nil
}

// build is one run of a Builder.
type build struct {
	*Builder
	path    diag.Path
	err     error
	goTyped bool
	// depth counts the properties and items entered, which no $ref or allOf does.
	depth int
	// These find cycles by Tarjan's method, which marks the same definitions
	// whichever of them is built first.
	visits  map[shared]*visit
	stack   []*visit
	current *visit
	scalars map[scalarType]*Node
}

type scalarType struct{ name, format string }

type visit struct {
	node                *Node
	index, low, depth   int
	onStack, unfinished bool
}

func (r *build) fail(at *tree.Value, format string, args ...any) *Node {
	if r.err == nil {
		r.err = diag.Diagnostic{Severity: diag.Error, Code: diag.CodeMissingSchema, Path: slices.Clone(r.path),
			Position: at.Pos().Position(), Message: fmt.Sprintf(format, args...)}
	}
	return &Node{}
}

func (r *build) below(source *tree.Value, steps ...diag.Step) *Node {
	r.path = append(r.path, steps...)
	node := r.node(source)
	r.path = r.path[:len(r.path)-len(steps)]
	return node
}

func (r *build) member(source *tree.Value, steps ...diag.Step) *Node {
	r.depth++
	node := r.below(source, steps...)
	r.depth--
	return node
}

// property returns the node of a field. Most of a CRD's are a bare scalar with a description, which the
// property keeps. Those share their nodes, which halves the memory of a schema.
func (r *build) property(source *tree.Value, name string) *Node {
	bare := scalarType{source.Get("type").Text(), source.Get("format").Text()}
	saysMore := func(field tree.Field) bool {
		return field.Key != "type" && field.Key != "format" && field.Key != "description" || field.Value.Kind() != tree.String
	}
	if r.Resolve != nil || !slices.Contains([]string{"string", "integer", "number", "boolean"}, bare.name) || slices.ContainsFunc(source.Fields(), saysMore) {
		return r.member(source, diag.Key("properties"), diag.Key(name))
	}
	if r.scalars[bare] == nil {
		r.scalars[bare] = r.member(source.Without("description"), diag.Key("properties"), diag.Key(name))
	}
	return r.scalars[bare]
}

func (r *build) node(source *tree.Value) *Node {
	switch ref := referenceOf(source); {
	case r.err != nil:
		return &Node{}
	case ref != nil:
		return r.reference(ref)
	case r.Resolve == nil || !joinsReference(source):
		return r.inline(source, false)
	}
	if node := r.revisit(shared{source: source}, source); node != nil {
		return node
	}
	return r.define(shared{source: source}, Definition{Source: source, GoTyped: r.goTyped})
}

func (r *build) resolve(ref *tree.Value) (Definition, bool) {
	if r.Resolve == nil {
		r.fail(ref, "a CRD's schema cannot use $ref")
		return Definition{}, false
	}
	definition, err := r.Resolve(ref.Text())
	if err != nil {
		r.fail(ref, "$ref %s: %v", ref.Show(), err)
	}
	return definition, err == nil
}

func (r *build) reference(ref *tree.Value) *Node {
	if node := r.revisit(shared{ref: ref.Text()}, ref); node != nil {
		return node
	}
	definition, found := r.resolve(ref)
	if !found {
		return &Node{}
	}
	if definition.Node != nil {
		return definition.Node
	}
	return r.define(shared{ref: ref.Text()}, definition)
}

// revisit returns the node of a schema that is built or being built, or nil.
func (r *build) revisit(id shared, at *tree.Value) *Node {
	seen := r.visits[id]
	switch {
	case seen == nil:
		return r.built[id]
	case seen.unfinished && seen.depth == r.depth:
		return r.fail(at, "%s is defined by itself alone", at.Show())
	case seen.onStack:
		seen.node.Cyclic = true
		r.current.low = min(r.current.low, seen.index)
	}
	return seen.node
}

func (r *build) define(id shared, definition Definition) *Node {
	this := &visit{node: &Node{}, index: len(r.visits), low: len(r.visits), depth: r.depth, onStack: true, unfinished: true}
	r.visits[id] = this
	bottom := len(r.stack)
	r.stack = append(r.stack, this)

	outer, outerPath, outerGoTyped := r.current, r.path, r.goTyped
	r.current, r.goTyped = this, definition.GoTyped
	if definition.Name != "" {
		r.path = diag.Path{diag.Key(definition.Name)}
	}
	r.fill(this.node, definition.Source, definition.Name, false)
	r.current, r.path, r.goTyped = outer, outerPath, outerGoTyped

	this.unfinished = false
	if this.low < this.index {
		this.node.Cyclic = true
		outer.low = min(outer.low, this.low)
		return this.node
	}
	for _, done := range r.stack[bottom:] {
		done.onStack = false
	}
	r.stack = r.stack[:bottom]
	return this.node
}

func (r *build) inline(source *tree.Value, isRoot bool) *Node {
	node := &Node{}
	r.fill(node, source, "", isRoot)
	return node
}

func (r *build) fill(node *Node, source *tree.Value, name string, isRoot bool) {
	if source.Kind() == tree.Bool && r.Resolve != nil {
		source = booleanSchema(source)
	}
	if source.Kind() != tree.Object {
		r.fail(source, "is %s, but must be a schema", source.Describe())
	}
	if r.err != nil {
		return
	}
	source = r.withoutNullBranch(source)
	node.Definition, node.GoTyped = name, r.goTyped
	r.annotations(node, source)
	node.Constraints = r.constraints(source)
	if r.err != nil {
		return
	}
	structure := r.structureOf(source)
	node.Shape = r.shape(structure, name)
	node.Nullable = node.Nullable || source.Get("$ref") != nil && structure.nullable
	r.members(node, structure)
	if node.Shape == Any || node.Shape == Object && r.Resolve != nil && !node.GoTyped && len(node.Properties) == 0 && node.Values == nil {
		node.PreserveUnknown = true // only a CRD's bare object prunes its fields
	}
	if node.PreserveUnknown && node.Items != nil && node.Items.Definition == "" && node.Items.Shape == Object && !node.Items.PreserveUnknown {
		node.Items.PreserveUnknown = true // the server reads a list's flag as its items'
	}
	if isRoot || source.Get("x-kubernetes-embedded-resource").IsTrue() {
		r.asResource(node, source)
	}
	node.index()
}

func (r *build) members(node *Node, structure structure) {
	for _, name := range slices.Sorted(maps.Keys(structure.properties)) {
		source := structure.properties[name]
		node.Properties = append(node.Properties, Property{
			Name: name, Node: r.property(source, name),
			Default: defaultOf(source), Description: source.Get("description").Text(), Pointer: source.Get("x-pointer").IsTrue(),
			ReadOnly: r.isFlagged(source, "readOnly"), WriteOnly: r.isFlagged(source, "writeOnly"),
		})
	}
	for _, base := range structure.bases {
		for i := 0; base != nil && i < len(base.Properties); i++ {
			node.declare(base.Properties[i])
		}
	}
	if structure.items.Kind() == tree.Object && !structure.isTuple { // a list of schemas is a tuple, and stays free-form
		node.Items = r.member(structure.items, diag.Key("items"))
	}
	switch values := structure.values; {
	case values.IsTrue():
		node.Values = &Node{PreserveUnknown: r.Resolve != nil}
	case !values.IsNull() && values.Kind() != tree.Bool:
		node.Values = r.member(values, diag.Key("additionalProperties"))
	}
}

// asResource adds the three fields that every resource has, declared or not.
func (r *build) asResource(node *Node, source *tree.Value) {
	meta, err := r.ObjectMeta()
	if err != nil {
		r.fail(source, "%v", err)
		return
	}
	if node.Shape != Any && node.Shape != Object {
		r.fail(source, "a resource must have the type object")
	}
	node.Shape, node.Resource = Object, true
	node.declare(Property{Name: "apiVersion", Node: &Node{Shape: String}})
	node.declare(Property{Name: "kind", Node: &Node{Shape: String}})
	metadata := node.declare(Property{Name: "metadata", Node: meta})
	if !metadata.Node.GoTyped {
		node.DeclaredMetadata = metadata.Node
	}
	metadata.Node = meta
}

// declare adds a property unless there is one of that name, and returns the one there is.
func (n *Node) declare(property Property) *Property {
	i, declared := slices.BinarySearchFunc(n.Properties, property, func(a, b Property) int { return strings.Compare(a.Name, b.Name) })
	if !declared {
		n.Properties = slices.Insert(n.Properties, i, property)
	}
	return &n.Properties[i]
}

func (n *Node) index() {
	if len(n.Properties) == 0 {
		return
	}
	n.byName = newPropertyIndex(n.Properties)
	for i := range n.Properties {
		property := &n.Properties[i]
		if property.Default == nil && property.Node.Definition != "" && !n.Plain {
			property.Default = property.Node.Default
		}
		if property.Default != nil {
			n.defaulted = append(n.defaulted, property)
		}
	}
}
