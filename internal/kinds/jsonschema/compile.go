package jsonschema

import (
	"fmt"
	"maps"
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Document is where a Compiler finds schemas.
type Document struct {
	// Resolve finds the target of a $ref.
	Resolve func(ref string) (name string, source *tree.Value, err error)
	// Subtypes returns the $ref of each definition that includes one by allOf.
	Subtypes func(ref string) []string
	// Adopt returns the Foreign of a schema that is not JSON Schema, or nil. The ref of an inline schema is "".
	Adopt func(ref string, source *tree.Value) (any, error)
}

// Compiler compiles each schema of a document once. It is not safe for concurrent use.
type Compiler struct {
	Document
	compiled map[string]*Schema
	count    int
}

// Compile returns the schema that ref names. An error is a diag.Diagnostic that says where it is broken.
func (c *Compiler) Compile(ref string) (*Schema, error) {
	r := &compilation{Compiler: c, named: map[string]*Schema{}}
	root := r.reference(tree.NewString(ref, tree.Pos{}))
	r.refuseEndless()
	if r.err != nil {
		return nil, r.err // keep nothing, or the next result would depend on this one
	}
	markRecursive(r.fresh)
	if c.compiled == nil {
		c.compiled = map[string]*Schema{}
	}
	maps.Copy(c.compiled, r.named)
	return root, nil
}

// compilation is one run of a Compiler.
type compilation struct {
	*Compiler
	named map[string]*Schema
	fresh []*Schema
	path  diag.Path
	err   error
}

func (r *compilation) fail(at *tree.Value, below diag.Path, format string, args ...any) {
	if r.err == nil {
		r.err = diag.Diagnostic{Severity: diag.Error, Code: diag.CodeMissingSchema, Path: slices.Concat(r.path, below),
			Position: at.Pos().Position(), Message: fmt.Sprintf(format, args...)}
	}
}

func (r *compilation) newSchema(source *tree.Value) *Schema {
	r.count++
	s := &Schema{ID: r.count, Source: source, Types: AnyType}
	r.fresh = append(r.fresh, s)
	return s
}

func (r *compilation) reference(ref *tree.Value) *Schema {
	for _, known := range []map[string]*Schema{r.compiled, r.named} {
		if s := known[ref.Text()]; s != nil {
			return s
		}
	}
	name, source, err := r.Resolve(ref.Text())
	if err != nil {
		r.fail(ref, nil, "$ref %s: %v", ref.Show(), err)
	}
	s, outer := r.newSchema(source), r.path
	s.Name, s.address, r.named[ref.Text()], r.path = name, ref.Text(), s, diag.Path{diag.Key(name)}
	r.fill(s)
	r.path = outer
	return s
}

// inline compiles a subschema, and returns nil for an absent one.
func (r *compilation) inline(source *tree.Value, steps ...diag.Step) *Schema {
	if source == nil {
		return nil
	}
	s := r.newSchema(source)
	r.path = append(r.path, steps...)
	r.fill(s)
	r.path = r.path[:len(r.path)-len(steps)]
	return s
}

func (r *compilation) fill(s *Schema) {
	if r.err != nil {
		return
	}
	switch s.Foreign, r.err = r.Adopt(s.address, s.Source); {
	case s.Foreign != nil || r.err != nil:
	case s.Source.Kind() == tree.Bool:
		s.Never = !s.Source.IsTrue()
	case s.Source.Kind() != tree.Object:
		r.fail(s.Source, nil, "is %s, but must be a schema", s.Source.Describe())
	default:
		k := keywords{r, s}
		k.types()
		k.scalars()
		k.lists()
		k.objects()
		k.applicators()
	}
}

// refuseEndless finds a definition that includes itself for every value, and so says nothing.
func (r *compilation) refuseEndless() {
	finished := map[*Schema]bool{}
	var visit func(*Schema)
	visit = func(s *Schema) {
		if done, seen := finished[s]; seen {
			if !done {
				r.fail(s.Source, nil, "%s is defined by itself alone", tree.Quote(s.Name))
			}
			return
		}
		finished[s] = false
		for _, included := range s.allOf {
			visit(included)
		}
		finished[s] = true
	}
	for _, s := range r.fresh {
		if s.Name != "" {
			visit(s)
		}
	}
}

// markRecursive finds cycles by Tarjan's method, which marks the same schemas whichever is
// compiled first. No schema of an earlier run can lead to a fresh one.
func markRecursive(fresh []*Schema) {
	type visit struct{ index, low, component int }
	visits := make(map[*Schema]*visit, len(fresh))
	for _, s := range fresh {
		visits[s] = &visit{}
	}
	var stack []*Schema
	var count int
	var enter func(*Schema)
	enter = func(s *Schema) {
		count++
		this, bottom := visits[s], len(stack)
		this.index, this.low, stack = count, count, append(stack, s)
		for _, next := range slices.Concat(s.beside, s.within) {
			other := visits[next]
			if other != nil && other.index == 0 {
				enter(next)
			}
			if other != nil && other.component == 0 {
				this.low = min(this.low, other.low)
			}
		}
		if this.low < this.index {
			return
		}
		members := stack[bottom:]
		stack = stack[:bottom]
		for _, member := range members {
			visits[member].component = this.index
		}
		// A type and its subtypes refer to each other, but neither holds the other.
		isMember := func(s *Schema) bool { return visits[s] != nil && visits[s].component == this.index }
		if slices.ContainsFunc(members, func(member *Schema) bool { return slices.ContainsFunc(member.within, isMember) }) {
			for _, member := range members {
				member.Recursive = includesName(member)
			}
		}
	}
	for _, s := range fresh {
		if visits[s].index == 0 {
			enter(s)
		}
	}
}

func includesName(s *Schema) bool { return s.Name != "" || slices.ContainsFunc(s.beside, includesName) }
