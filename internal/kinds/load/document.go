package load

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

const kindExtension = "x-kubernetes-group-version-kind"

// apiDocument is an OpenAPI document of either version. Its library checks it and
// finds its schemas, kinds and routes. A schema's keywords are then read from the
// text, since the libraries round numbers and drop what stands beside a $ref.
type apiDocument struct {
	rank      kinds.Rank
	refPrefix string
	// schemas maps the name of each schema to its kindExtension.
	schemas map[string]any
	// patchable maps a path that takes PATCH to the kindExtension of that operation.
	patchable map[string]any

	origin diag.Position
	refs   *resolver
	// plain builds the schemas as they are, and not as parts of a resource.
	plain *kinds.Builder
}

func (c *Catalog) indexOpenAPI(index *Index, file File, source yamljson.Document, others []File) {
	if !bytes.Contains(source.Text, []byte("swagger")) && !bytes.Contains(source.Text, []byte("openapi")) {
		return
	}
	source.Text = bytes.Clone(source.Text)
	root := sync.OnceValues(func() (*tree.Value, error) { return parsed(source) })
	document, err := readOpenAPI(source, root)
	if problem := (diag.Diagnostic{}); errors.As(err, &problem) {
		index.Problems = append(index.Problems, problem)
	} else if err != nil {
		index.Problems = append(index.Problems, diag.Diagnostic{Severity: diag.Error, Code: diag.CodeMissingSchema,
			Position: source.Start.Position(), Message: "not a usable OpenAPI document: " + tree.Shorten(err.Error(), 300)})
	} else if document != nil {
		document.origin, document.refs = source.Start.Position(), newResolver(c.release, file, root, others)
		document.plain = &kinds.Builder{ObjectMeta: c.release.objectMeta, Resolve: document.refs.resolve, Plain: true}
		index.Entries, index.documents = append(index.Entries, c.entriesOf(document)...), append(index.documents, document)
	}
}

func parsed(document yamljson.Document) (*tree.Value, error) {
	value, problems := document.Parse()
	return value, problems.Err()
}

// readOpenAPI returns nil for a document that is something else.
func readOpenAPI(source yamljson.Document, root func() (*tree.Value, error)) (*apiDocument, error) {
	text := source.Text
	if !source.IsJSON {
		value, err := root()
		if err != nil {
			return nil, err
		}
		text = jsonOf(value)
	}
	var header struct{ Swagger, OpenAPI any }
	_ = json.Unmarshal(text, &header) // stays empty for anything but an object
	read := readV3
	if strings.HasPrefix(fmt.Sprint(header.Swagger), "2") {
		read = readV2
	} else if !strings.HasPrefix(fmt.Sprint(header.OpenAPI), "3") {
		return nil, nil
	}
	if document, err := read(text); err == nil {
		return document, nil
	}
	// The libraries refuse all of a document for one slip, such as "version: 1.0", and
	// for some forms of OpenAPI 3.1. A schema's own faults show when it is built.
	value, err := root()
	if err != nil {
		return nil, err
	}
	return read(jsonOf(outline(value)))
}

// outline returns a document with only the names of its schemas, its routes and their kinds.
func outline(document *tree.Value) *tree.Value {
	onlyKinds := func(field tree.Field) *tree.Value {
		if extension := field.Value.Get(kindExtension); extension != nil {
			return tree.NewObject([]tree.Field{{Key: kindExtension, Value: extension}}, tree.Pos{})
		}
		return tree.NewObject(nil, tree.Pos{})
	}
	return document.MapFields(func(field tree.Field) *tree.Value {
		switch schemas := field.Value.Get("schemas"); {
		case field.Key == "definitions":
			return field.Value.MapFields(onlyKinds)
		case field.Key == "components" && schemas != nil:
			return tree.NewObject([]tree.Field{{Key: "schemas", Value: schemas.MapFields(onlyKinds)}}, tree.Pos{})
		case field.Key == "paths":
			return field.Value.MapFields(func(route tree.Field) *tree.Value {
				if patch := route.Value.Get("patch"); patch != nil {
					return tree.NewObject([]tree.Field{{Key: "patch", Value: onlyKinds(tree.Field{Value: patch})}}, tree.Pos{})
				}
				return nil
			})
		}
		return nil
	})
}

func jsonOf(value *tree.Value) []byte {
	text, _ := json.Marshal(value.ToExactGo()) // a parsed tree is JSON data
	return text
}

// reference returns the $ref of a named schema.
func (d *apiDocument) reference(name string) string {
	return d.refPrefix + strings.NewReplacer("~", "~0", "/", "~1", "%", "%25").Replace(name)
}

// kindsIn reads a kindExtension: one entry on an operation, a list on a schema.
func kindsIn(extension any) []*tree.Value {
	value, _ := tree.FromGo(extension)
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
	for _, route := range slices.Sorted(maps.Keys(d.patchable)) {
		collection, isObject := strings.CutSuffix(route, "/{name}")
		for _, entry := range kindsIn(d.patchable[route]) {
			if _, hasStatus := d.patchable[route+"/status"]; isObject {
				routed[idOf(entry)] = kinds.Kind{Names: kinds.Names{Plural: path.Base(collection)},
					Scope: scopeOf(strings.Contains(route, "/{namespace}/")), StatusSubresource: hasStatus}
			}
		}
	}
	return routed
}

func (c *Catalog) entriesOf(document *apiDocument) []*kinds.Entry {
	resolve, origin := document.refs.resolve, document.origin
	builder := &kinds.Builder{ObjectMeta: c.release.objectMeta, Resolve: resolve}
	routes := document.routes()
	var entries []*kinds.Entry
	for _, name := range slices.Sorted(maps.Keys(document.schemas)) {
		for _, entry := range kindsIn(document.schemas[name]) {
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
