package kustomize

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// tracer leads the resources of a root back to their sources.
type tracer struct {
	*root
	marks    map[string]marked
	settings map[*kustomization]settings
	chains   map[*kustomization][]*kustomization
}

// marked is what a mark stands for: a resource, a patch or a generator.
type marked struct {
	use
	order int
	parts []*part
}

func newTracer(r *root) *tracer {
	t := &tracer{root: r, marks: map[string]marked{}, settings: map[*kustomization]settings{}, chains: map[*kustomization][]*kustomization{}}
	order := 0
	for _, u := range r.uses {
		if order++; u.mark != "" {
			t.marks[u.mark] = marked{use: u, order: order}
		}
		if u.body == nil {
			continue
		}
		parts := u.body.read().parts
		for i, p := range parts {
			if order++; !p.isOperation {
				t.marks[p.mark] = marked{u, order, parts[i : i+1]}
			} else if i == 0 {
				t.marks[p.mark] = marked{u, order, parts}
			}
		}
	}
	return t
}

// traced is a built resource with the positions of its sources.
type traced struct {
	render.Resource
	sources []marked
	// mark is that of the resource or generator that it started as.
	mark string
}

// traced builds the root, and returns its output.
func (r *root) traced() []traced {
	if !r.isBuilt() {
		return nil
	}
	t, outputs := newTracer(r), make([]traced, len(r.built))
	for i, resource := range r.built {
		outputs[i] = t.trace(resource)
	}
	return outputs
}

func (t *tracer) trace(resource built) traced {
	value, found := yamljson.ParseJSON(t.file.name, resource)
	if value == nil {
		found[0].Position = t.value.Pos().Position()
		return traced{Resource: render.Resource{Pos: t.value.Pos(), Found: found, Sources: t.file.paths()}}
	}
	result, listedBy := traced{Resource: render.Resource{Pos: t.value.Pos()}}, t.kustomization
	value, result.sources = t.takeMarks(value)
	var written *tree.Value
	for i, s := range result.sources {
		if written = s.applyTo(written, value); i == 0 {
			result.start(s, written)
			listedBy = s.by
		}
		for _, p := range s.parts {
			result.Found = slices.Concat(result.Found, p.warnings)
		}
		if result.Sources = slices.Concat(result.Sources, s.by.file.paths(), s.reads()); s.role == generatorRole {
			result.DataFiles = t.withDataFiles(result.DataFiles, s.entry)
		}
	}
	if t.chains[listedBy] == nil {
		t.chains[listedBy] = t.above(listedBy)
		t.settings[listedBy] = settingsOf(t.chains[listedBy])
	}
	for _, k := range t.chains[listedBy] {
		result.Sources = append(result.Sources, k.file.paths()...)
	}
	for i, path := range result.Sources {
		result.Sources[i] = t.project.workspace.Origin(path)
	}
	result.Value = align(t.withRelease(value), written, result.Pos, t.settings[listedBy].explain)
	return result
}

// start takes what the first source of a resource says of it.
func (t *traced) start(first marked, written *tree.Value) {
	if t.mark = first.mark; len(first.parts) > 0 {
		if t.mark = first.parts[0].mark; first.parts[0].rendered != nil {
			t.Resource = *first.parts[0].rendered
		}
	}
	t.Pos, t.Anchor = written.Pos(), cmp.Or(first.anchor, t.Anchor)
}

// withRelease corrects the label that names kustomize's version, which its library takes to be our own.
func (t *tracer) withRelease(resource *tree.Value) *tree.Value {
	const managedBy, release = "app.kubernetes.io/managed-by", "kustomize-v5.7.1"
	labels := resource.Dig("metadata", "labels")
	if !slices.Contains(t.value.Get("buildMetadata").Strings(), "managedByLabel") || labels.Get(managedBy) == nil {
		return resource
	}
	return resource.With("metadata", resource.Get("metadata").With("labels", labels.With(managedBy, tree.NewString(release, tree.Pos{}))))
}

func (t *tracer) withDataFiles(known map[string]string, generator *entry) map[string]string {
	for _, read := range generator.inputs {
		if key, isWhole := generator.keyOf(read); isWhole {
			if known == nil {
				known = map[string]string{}
			}
			known[key] = t.project.workspace.Origin(read.path)
		}
	}
	return known
}

// keyOf returns the key under which a generator stores a file, unless that is a file of variables.
func (e *entry) keyOf(read namedFile) (key string, isWhole bool) {
	key, _, isNamed := strings.Cut(read.name.Text(), "=")
	if !isNamed {
		key = path.Base(key)
	}
	return key, slices.Contains(e.value.Get("files").Items(), read.name)
}

// takeMarks returns a resource without its marks, and what they stand for in the order of the build.
func (t *tracer) takeMarks(resource *tree.Value) (*tree.Value, []marked) {
	var sources []marked
	take := func(field tree.Field) *tree.Value {
		if !strings.HasPrefix(field.Key, markPrefix) {
			return field.Value
		}
		if found, isOurs := t.marks[field.Key]; isOurs {
			sources = append(sources, found)
			return nil
		}
		return field.Value
	}
	metadata := resource.Get("metadata")
	if annotations := metadata.Get("annotations").MapFields(take); len(sources) > 0 && annotations.Len() == 0 {
		resource = resource.With("metadata", metadata.Without("annotations"))
	} else if len(sources) > 0 {
		resource = resource.With("metadata", metadata.With("annotations", annotations))
	}
	resource = resource.MapFields(take)
	slices.SortFunc(sources, func(a, b marked) int { return a.order - b.order })
	if len(sources) > 0 && sources[0].role == generatorRole && sources[0].value.Get("behavior").Text() == "merge" {
		sources = slices.Insert(sources, 0, t.mergedInto(sources[0])...)
	}
	return resource, sources
}

// mergedInto finds the resource that a generator merges into, whose mark is lost on the way.
func (t *tracer) mergedInto(generator marked) []marked {
	var found []marked
	for _, m := range t.marks {
		if m.role == resourceRole && m.order < generator.order && (found == nil || m.order > found[0].order) &&
			m.parts[0].value.Get("kind").Text() == generatedKind(generator.key) && tree.Equal(m.parts[0].value.Dig("metadata", "name"), generator.value.Get("name")) {
			found = []marked{m}
		}
	}
	return found
}

// applyTo returns what is written once this source is applied too.
func (m marked) applyTo(written, result *tree.Value) *tree.Value {
	switch {
	case m.role == generatorRole && m.value.Get("behavior").Text() == "replace":
		return generated(m.entry)
	case m.role == generatorRole:
		return merged(written, generated(m.entry), false)
	case m.parts[0].isOperation:
		for _, operation := range m.parts {
			written = operated(written, operation.value)
		}
		return written
	case written == nil:
		return m.parts[0].value
	}
	// These only say which resource is patched.
	patch := m.parts[0].value.Without("apiVersion", "kind")
	if metadata := patch.Get("metadata"); metadata != nil && !m.value.Dig("options", "allowNameChange").IsTrue() {
		patch = patch.With("metadata", metadata.Without("name", "namespace"))
	}
	group, _ := kinds.SplitAPIVersion(result.Get("apiVersion").Text())
	isBuiltIn := !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io") && group != "gateway.networking.k8s.io"
	return merged(written, patch, isBuiltIn)
}

func generatedKind(list string) string {
	if list == "secretGenerator" {
		return "Secret"
	}
	return "ConfigMap"
}

// generated returns the fields that a generator writes, each where it is named.
func generated(e *entry) *tree.Value {
	var data []tree.Field
	seen := map[string]bool{}
	add := func(text string, pos tree.Pos) {
		if key, value, _ := strings.Cut(text, "="); !seen[key] {
			seen[key], data = true, append(data, tree.Field{Key: key, Pos: pos, Value: tree.NewString(value, pos)})
		}
	}
	for _, literal := range e.value.Get("literals").Items() {
		add(literal.Text(), literal.Pos())
	}
	for _, read := range e.inputs {
		if key, isWhole := e.keyOf(read); isWhole {
			add(key, read.name.Pos())
			continue
		}
		text, _ := read.bytes() // the build has read it
		pos := tree.Pos{File: &read.file.name, Column: 1}
		for line := range bytes.Lines(text) {
			pos.Line++
			add(string(bytes.TrimSpace(line)), pos)
		}
	}
	pos, options := e.value.Pos(), e.value.Get("options")
	object := func(from *tree.Value, keys ...string) *tree.Value {
		return tree.NewObject(slices.DeleteFunc(slices.Clone(from.Fields()), func(field tree.Field) bool { return !slices.Contains(keys, field.Key) }), pos)
	}
	metadata := merged(object(e.value, "name", "namespace"), object(options, "labels", "annotations"), false)
	keys := tree.NewObject(data, cmp.Or(e.value.Get("literals").Pos(), pos))
	return object(e.value, "type").With("metadata", metadata).With("data", keys).With("binaryData", keys)
}
