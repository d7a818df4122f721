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

// Builder builds nodes from schemas in OpenAPI's vocabulary. It is safe for
// concurrent use, and builds each definition once.
type Builder struct {
	// Resolve finds the target of a $ref. It is nil for a CRD, which has none.
	Resolve func(ref string) (Definition, error)
	// ObjectMeta returns the metadata node that each custom resource gets.
	ObjectMeta func() (*Node, error)

	mutex sync.Mutex
	built map[string]*Node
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
	r := &build{Builder: b, path: slices.Clone(path), visits: map[string]*visit{}}
	node := root(r)
	if r.err != nil {
		return nil, r.err // keep nothing, or the next result would depend on this one
	}
	if b.built == nil {
		b.built = map[string]*Node{}
	}
	for name, visit := range r.visits {
		b.built[name] = visit.node
	}
	return node, nil
}

// build is one run of a Builder.
type build struct {
	*Builder
	path   diag.Path
	err    error
	native bool
	// depth counts the properties and items entered, which no $ref or allOf does.
	depth int
	// These find cycles by Tarjan's method, which marks the same definitions
	// whichever of them is built first.
	visits  map[string]*visit
	stack   []*visit
	current *visit
}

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

func (r *build) node(source *tree.Value) *Node {
	if ref := referenceOf(source); ref != nil && r.err == nil {
		return r.reference(ref)
	}
	return r.inline(source, false)
}

// referenceOf returns the $ref that a schema merely stands for. OpenAPI v3 wraps
// it in allOf, to put a description or a default beside it.
func referenceOf(source *tree.Value) *tree.Value {
	if allOf := source.Get("allOf").Items(); len(allOf) == 1 && source.Get("$ref") == nil {
		for _, field := range source.Fields() {
			if key := field.Key; key != "allOf" && key != "description" && key != "default" && key != "title" &&
				key != "x-kubernetes-map-type" && !strings.HasPrefix(key, "x-kubernetes-patch") {
				return nil
			}
		}
		return allOf[0].Get("$ref")
	}
	return source.Get("$ref")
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
	if node := r.built[ref.Text()]; node != nil {
		return node
	}
	if seen := r.visits[ref.Text()]; seen != nil {
		if seen.unfinished && seen.depth == r.depth {
			return r.fail(ref, "$ref %s is defined by itself alone", ref.Show())
		}
		if seen.onStack {
			seen.node.Cyclic = true
			r.current.low = min(r.current.low, seen.index)
		}
		return seen.node
	}
	definition, found := r.resolve(ref)
	if !found {
		return &Node{}
	}
	if definition.Node != nil {
		return definition.Node
	}
	return r.define(ref.Text(), definition)
}

func (r *build) define(ref string, definition Definition) *Node {
	this := &visit{node: &Node{}, index: len(r.visits), low: len(r.visits), depth: r.depth, onStack: true, unfinished: true}
	r.visits[ref] = this
	bottom := len(r.stack)
	r.stack = append(r.stack, this)

	outer, outerPath, outerNative := r.current, r.path, r.native
	r.current, r.path, r.native = this, diag.Path{diag.Key(definition.Name)}, definition.GoTyped
	r.fill(this.node, definition.Source, definition.Name, false)
	r.current, r.path, r.native = outer, outerPath, outerNative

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
	if source.Kind() != tree.Object {
		r.fail(source, "is %s, but must be a schema", source.Describe())
	}
	if r.err != nil {
		return
	}
	node.Definition, node.GoTyped = name, r.native
	r.annotations(node, source)
	node.Constraints = r.constraints(source)
	if r.err != nil {
		return
	}
	structure := r.structureOf(source)
	node.Shape = r.shape(structure, name)
	r.members(node, structure)
	if node.Shape == Any || node.Shape == Object && r.Resolve != nil && !node.GoTyped && len(node.Properties) == 0 && node.Values == nil {
		node.PreserveUnknown = true // only a CRD's bare object prunes its fields
	}
	if node.PreserveUnknown && node.Items != nil && node.Items.Definition == "" && node.Items.Shape == Object {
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
			Name: name, Node: r.member(source, diag.Key("properties"), diag.Key(name)),
			Default: defaultOf(source), Description: source.Get("description").Text(), Pointer: source.Get("x-pointer").IsTrue(),
		})
	}
	for _, base := range structure.bases {
		for i := 0; base != nil && i < len(base.Properties); i++ {
			node.declare(base.Properties[i])
		}
	}
	if structure.items.Kind() == tree.Object { // a list of schemas is a tuple, and stays free-form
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
	n.byName = make(map[string]*Property, len(n.Properties))
	for i := range n.Properties {
		property := &n.Properties[i]
		n.byName[property.Name] = property
		if property.Default == nil && property.Node.Definition != "" {
			property.Default = property.Node.Default
		}
		if property.Default != nil {
			n.defaulted = append(n.defaulted, property)
		}
	}
}
