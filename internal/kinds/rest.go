package kinds

import (
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/morphcheck/morphcheck/internal/kinds/jsonschema"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// KindExtension is the keyword by which a schema says which kinds it describes.
const KindExtension = "x-kubernetes-group-version-kind"

// maxJoins bounds the nodes of one definition. Joined schemas can form exponentially many sets.
const maxJoins = 200_000

// RESTBuilder builds the nodes of an API that is not Kubernetes'. Several schemas may
// speak of one value there, so a node joins what they say of its type, and keeps the
// schemas themselves for all else. It is safe for concurrent use.
type RESTBuilder struct {
	mutex    sync.Mutex
	compiler jsonschema.Compiler
	built    map[string]*Node
}

// NewRESTBuilder returns the builder of a document. It leaves the schemas that are
// Kubernetes' own to kubernetes. Subtypes is that of [jsonschema.Document].
func NewRESTBuilder(kubernetes *Builder, subtypes func(ref string) []string) *RESTBuilder {
	b := &RESTBuilder{built: map[string]*Node{}}
	b.compiler.Document = jsonschema.Document{Subtypes: subtypes, Adopt: kubernetes.adopt,
		Resolve: func(ref string) (string, *tree.Value, error) {
			definition, err := kubernetes.Resolve(ref)
			return definition.Name, definition.Source, err
		}}
	return b
}

// adopt builds a schema that only Kubernetes' server gives a meaning, and returns nil for any other.
func (b *Builder) adopt(ref string, source *tree.Value) (any, error) {
	isOurs := source.Get(KindExtension) != nil || source.Get("x-kubernetes-validations") != nil || source.Get("x-kubernetes-embedded-resource") != nil
	if ref != "" {
		if definition, _ := b.Resolve(ref); isOurs || definition.GoTyped {
			return b.Reference(ref)
		}
	} else if isOurs {
		return b.run(nil, func(r *build) *Node { return r.node(source) })
	}
	return nil, nil
}

// Reference builds the definition that ref names.
func (b *RESTBuilder) Reference(ref string) (*Node, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	root, err := b.compiler.Compile(ref)
	if err != nil {
		return nil, err
	}
	return b.run([]*jsonschema.Schema{root})
}

func (b *RESTBuilder) run(schemas []*jsonschema.Schema) (*Node, error) {
	j := joiner{RESTBuilder: b}
	node := j.node(schemas, nil)
	if len(j.added) <= maxJoins {
		return node, nil
	}
	for _, key := range j.added {
		delete(b.built, key)
	}
	return nil, fmt.Errorf("its schemas combine in more than the limit of %d ways", maxJoins)
}

// joiner is one run of a RESTBuilder.
type joiner struct {
	*RESTBuilder
	added []string
}

// node returns the node of a value to which some schemas always apply, and others sometimes.
func (j *joiner) node(always, sometimes []*jsonschema.Schema) *Node {
	always, sometimes = targets(always, nil), targets(sometimes, always)
	if len(always) == 1 && always[0].Foreign != nil {
		return always[0].Foreign.(*Node)
	}
	key := string(appendIDs(append(appendIDs(nil, always), '|'), sometimes))
	node := j.built[key]
	if node == nil {
		node = &Node{Plain: true, Schemas: always}
		if j.built[key], j.added = node, append(j.added, key); len(j.added) <= maxJoins {
			j.fill(node, sometimes)
		}
	}
	return node
}

// targets returns the definitions that some schemas stand for, each once, and without those of except.
func targets(schemas, except []*jsonschema.Schema) []*jsonschema.Schema {
	var found []*jsonschema.Schema
	for _, s := range schemas {
		if s = s.Target(); !slices.Contains(found, s) && !slices.Contains(except, s) {
			found = append(found, s)
		}
	}
	return found
}

func appendIDs(key []byte, schemas []*jsonschema.Schema) []byte {
	for _, s := range schemas {
		key = append(strconv.AppendInt(key, int64(s.ID), 36), ',')
	}
	return key
}

// For returns the node with the branches that a value takes joined in, so that it has
// their defaults and their read-only and write-only fields. Its type is not the value's.
func (n *Node) For(v *tree.Value) *Node {
	if n == nil || n.brancher == nil || v.Kind() != tree.Object && v.Kind() != tree.List {
		return n
	}
	chosen := jsonschema.Chosen(n.Schemas, v)
	if len(chosen) == 0 {
		return n
	}
	n.brancher.mutex.Lock()
	defer n.brancher.mutex.Unlock()
	if narrowed, err := n.brancher.run(slices.Concat(n.Schemas, chosen)); err == nil {
		return narrowed
	}
	return n
}

// AlsoTakes reports whether a REST API takes a value that does not fit the node's Shape: an
// integer beyond int64, or any value where no type is given and Terraform's is dynamic.
func (n *Node) AlsoTakes(v *tree.Value) bool {
	return n.Plain && (n.Shape == Integer && v.IsWhole() || n.shapeIsImplied && n.IsDynamic())
}

// Equal reports whether two values are the same data to the node's API.
func (n *Node) Equal(a, b *tree.Value) bool {
	if n != nil && n.Plain {
		return tree.EqualExactly(a, b)
	}
	return tree.Equal(a, b)
}
