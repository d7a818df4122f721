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

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

const kindExtension = "x-kubernetes-group-version-kind"

// apiDocument is an OpenAPI document of either version, as its library read it.
type apiDocument struct {
	rank      kinds.Rank
	refPrefix string
	schemas   map[string]apiSchema
	// patchable maps a path that takes PATCH to the kindExtension of that operation.
	patchable map[string]any
}

type apiSchema struct {
	json.Marshaler
	kinds any // its kindExtension
}

func (c *Catalog) indexOpenAPI(index *Index, source yamljson.Document) {
	if !bytes.Contains(source.Text, []byte("swagger")) && !bytes.Contains(source.Text, []byte("openapi")) {
		return
	}
	document, err := readOpenAPI(source)
	if problem := (diag.Diagnostic{}); errors.As(err, &problem) {
		index.Problems = append(index.Problems, problem)
	} else if err != nil {
		index.Problems = append(index.Problems, diag.Diagnostic{Severity: diag.Error, Code: diag.CodeMissingSchema,
			Position: source.Start.Position(), Message: "not a usable OpenAPI document: " + tree.Shorten(err.Error(), 300)})
	} else if document != nil {
		index.Entries = append(index.Entries, c.entriesOf(document, source.Start.Position())...)
	}
}

// readOpenAPI returns nil for a document that is something else.
func readOpenAPI(source yamljson.Document) (*apiDocument, error) {
	text := source.Text
	if !source.IsJSON {
		value, problems := source.Parse()
		if value == nil {
			return nil, problems.Err()
		}
		text, _ = json.Marshal(value.ToExactGo()) // a parsed tree is JSON data
	}
	var header struct{ Swagger, OpenAPI any }
	_ = json.Unmarshal(text, &header) // stays empty for anything but an object
	switch {
	case header.Swagger != nil && strings.HasPrefix(fmt.Sprint(header.Swagger), "2"):
		return readV2(text)
	case header.OpenAPI != nil && strings.HasPrefix(fmt.Sprint(header.OpenAPI), "3"):
		return readV3(text)
	}
	return nil, nil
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

func (c *Catalog) entriesOf(document *apiDocument, origin diag.Position) []*kinds.Entry {
	resolve := func(ref string) (kinds.Definition, error) { return c.definition(document, ref) }
	builder := &kinds.Builder{ObjectMeta: c.release.objectMeta, Resolve: resolve}
	routes := document.routes()
	var entries []*kinds.Entry
	for _, name := range slices.Sorted(maps.Keys(document.schemas)) {
		for _, entry := range kindsIn(document.schemas[name].kinds) {
			id := idOf(entry)
			kind := routes[id]
			if id.kind == "" || strings.HasPrefix(name, "io.k8s.apimachinery.") || kind.Plural == "" && strings.HasSuffix(id.kind, "List") {
				continue // options, statuses and lists are no resources
			}
			kind.Group, kind.Kind, kind.APIVersion = id.group, id.kind, kinds.JoinAPIVersion(id.group, id.version)
			kind.Minor, kind.LacksDefaults = c.release.data.Minor(), document.rank == kinds.RankOpenAPIv2
			ref := document.refPrefix + name
			versions := &kinds.Versions{
				Served: []string{id.version}, Partial: true,
				Identity: func(string) string { return definitionIdentity(resolve, ref) },
				Build:    func(string) (*kinds.Kind, error) { return buildDefinition(builder, ref, kind, origin) },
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

func buildDefinition(builder *kinds.Builder, ref string, kind kinds.Kind, origin diag.Position) (*kinds.Kind, error) {
	definition, err := builder.Resolve(ref)
	switch {
	case err != nil:
	case definition.GoTyped || definition.Node != nil:
		kind.Root, err = builder.Reference(ref)
	default:
		kind.Root, err = builder.Resource(definition.Source, keys(definition.Name))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", origin.File, err)
	}
	return &kind, nil
}

// definition resolves a reference. Where the release has the definition built
// in, that one is used: it knows which fields are quantities, and has rules.
func (c *Catalog) definition(document *apiDocument, ref string) (kinds.Definition, error) {
	name, local := strings.CutPrefix(ref, document.refPrefix)
	name = strings.NewReplacer("~1", "/", "~0", "~").Replace(name)
	native := slices.ContainsFunc([]string{"api.", "apimachinery.", "apiextensions-apiserver.", "kube-aggregator."},
		func(module string) bool { return strings.HasPrefix(name, "io.k8s."+module) })
	if native {
		if definition, err := c.release.definition(name); err == nil {
			definition.Source = nil // its own references would not resolve in this document
			definition.Node, err = c.release.builder.Reference(name)
			return definition, err
		}
	}
	schema, found := document.schemas[name]
	if !local || !found {
		return kinds.Definition{}, errors.New("the document has no such schema")
	}
	text, err := schema.MarshalJSON()
	if err != nil {
		return kinds.Definition{}, err
	}
	source, problems := yamljson.ParseJSON(name, text)
	if source == nil {
		return kinds.Definition{}, problems.Err()
	}
	return kinds.Definition{Name: name, Source: source.Unplaced(), GoTyped: native}, nil
}
