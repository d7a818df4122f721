package load

import (
	"bytes"
	"path"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// apiDocument is an OpenAPI document of either version. Only the names of its schemas,
// its kinds and their routes are read at first, so a slip elsewhere in it spoils nothing.
type apiDocument struct {
	rank      kinds.Rank
	refPrefix string
	// schemas and paths are those sections of the document.
	schemas, paths *tree.Value

	origin diag.Position
	refs   *resolver
	// kubernetes builds the schemas of kinds, and rest those that are asked for by name.
	kubernetes *kinds.Builder
	rest       *kinds.RESTBuilder
}

func (c *Catalog) indexOpenAPI(index *Index, file File, source yamljson.Document, others []File) {
	if !bytes.Contains(source.Text, []byte("swagger")) && !bytes.Contains(source.Text, []byte("openapi")) {
		return
	}
	source.Text = bytes.Clone(source.Text)
	root, problems := source.AsYAML12().Parse()
	if problems.HasErrors() {
		index.Problems = append(index.Problems, problems...)
		return
	}
	document := &apiDocument{paths: root.Get("paths"), origin: source.Start.Position()}
	switch {
	case strings.HasPrefix(root.Get("swagger").Literal(), "2"):
		document.rank, document.refPrefix, document.schemas = kinds.RankOpenAPIv2, "#/definitions/", root.Get("definitions")
	case strings.HasPrefix(root.Get("openapi").Literal(), "3"):
		document.rank, document.refPrefix, document.schemas = kinds.RankOpenAPIv3, "#/components/schemas/", root.Dig("components", "schemas")
	default:
		return
	}
	if schemas := document.schemas; !schemas.IsNull() && schemas.Kind() != tree.Object {
		index.Problems = append(index.Problems, diag.Diagnostic{Severity: diag.Error, Code: diag.CodeMissingSchema, Position: schemas.Pos().Position(),
			Message: "not a usable OpenAPI document: its schemas are " + schemas.Describe() + ", but must be an object"})
		return
	}
	document.refs = newResolver(c.release, file, root, others)
	document.kubernetes = &kinds.Builder{ObjectMeta: c.release.objectMeta, Resolve: document.refs.resolve}
	document.rest = kinds.NewRESTBuilder(document.kubernetes, document.subtypes())
	index.Entries, index.documents = append(index.Entries, c.entriesOf(document)...), append(index.documents, document)
}

// reference returns the $ref of a named schema.
func (d *apiDocument) reference(name string) string {
	return d.refPrefix + strings.NewReplacer("~", "~0", "/", "~1", "%", "%25").Replace(name)
}

// kindsIn returns the kinds that an operation or a schema names: one entry, or a list.
func kindsIn(holder *tree.Value) []*tree.Value {
	value := holder.Get(kinds.KindExtension)
	if value.Kind() == tree.Object {
		return []*tree.Value{value}
	}
	return value.Items()
}

type kindID struct{ group, version, kind string }

func idOf(entry *tree.Value) kindID {
	return kindID{entry.Get("group").Text(), entry.Get("version").Text(), entry.Get("kind").Text()}
}

// routes reads from a document's paths what its schemas do not say.
func (d *apiDocument) routes() map[kindID]kinds.Kind {
	routed := map[kindID]kinds.Kind{}
	for _, route := range d.paths.SortedFields() {
		collection, isObject := strings.CutSuffix(route.Key, "/{name}")
		for _, entry := range kindsIn(route.Value.Get("patch")) {
			if isObject {
				routed[idOf(entry)] = kinds.Kind{Names: kinds.Names{Plural: path.Base(collection)},
					Scope: scopeOf(strings.Contains(route.Key, "/{namespace}/")), StatusSubresource: d.paths.Dig(route.Key+"/status", "patch") != nil}
			}
		}
	}
	return routed
}

func (c *Catalog) entriesOf(document *apiDocument) []*kinds.Entry {
	resolve, origin, builder := document.refs.resolve, document.origin, document.kubernetes
	routes := document.routes()
	var entries []*kinds.Entry
	for _, schema := range document.schemas.SortedFields() {
		name := schema.Key
		for _, entry := range kindsIn(schema.Value) {
			id := idOf(entry)
			kind := routes[id]
			if id.kind == "" || strings.HasPrefix(name, "io.k8s.apimachinery.") || kind.Plural == "" && strings.HasSuffix(id.kind, "List") {
				continue // options, statuses and lists are no resources
			}
			kind.Group, kind.Kind, kind.APIVersion = id.group, id.kind, kinds.JoinAPIVersion(id.group, id.version)
			kind.Minor, kind.LacksDefaults = c.release.data.Minor(), document.rank == kinds.RankOpenAPIv2
			ref := document.reference(name)
			versions := &kinds.Versions{
				Served: []string{id.version}, Partial: true,
				Identity: func(string) string { return definitionIdentity(resolve, ref) },
				Build:    func(string) (*kinds.Kind, error) { return buildDefinition(builder, ref, kind) },
			}
			entries = append(entries, &kinds.Entry{Names: kind.Names, Rank: document.rank, Origin: origin,
				Load: func() (*kinds.Versions, error) { return versions, nil }})
		}
	}
	return entries
}

// definitionIdentity covers a definition and all that it refers to.
func definitionIdentity(resolve func(string) (kinds.Definition, error), ref string) string {
	var identity []byte
	seen := map[string]bool{ref: true}
	for queue := []string{ref}; len(queue) > 0; queue = queue[1:] {
		definition, err := resolve(queue[0])
		if err != nil || definition.Node != nil {
			continue
		}
		identity = undescribed(definition.Source).Rewrite(func(part *tree.Value) *tree.Value {
			if next := part.Get("$ref").Text(); next != "" && !seen[next] {
				seen[next], queue = true, append(queue, next)
			}
			return part
		}).AppendIdentity(identity)
	}
	return string(identity)
}

func buildDefinition(builder *kinds.Builder, ref string, kind kinds.Kind) (*kinds.Kind, error) {
	definition, err := builder.Resolve(ref)
	switch {
	case err != nil:
	case definition.GoTyped || definition.Node != nil:
		kind.Root, err = builder.Reference(ref)
	default:
		kind.Root, err = builder.Resource(definition.Source, keys(definition.Name))
	}
	return &kind, err
}
