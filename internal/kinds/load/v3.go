package load

import (
	"github.com/getkin/kin-openapi/openapi3"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// readV3 leaves references unresolved: the library's loader would refuse the whole
// document for one bad reference, and could follow another out of the file.
func readV3(text []byte) (*apiDocument, error) {
	var spec openapi3.T
	if err := spec.UnmarshalJSON(text); err != nil {
		return nil, err
	}
	document := &apiDocument{rank: kinds.RankOpenAPIv3, refPrefix: "#/components/schemas/", schemas: map[string]any{}, patchable: map[string]any{}}
	if spec.Components != nil {
		for name, schema := range spec.Components.Schemas {
			switch {
			case schema == nil:
			case schema.Value != nil:
				document.schemas[name] = schema.Value.Extensions[kindExtension]
			case schema.Ref != "":
				document.schemas[name] = schema.Extensions[kindExtension]
			}
		}
	}
	for route, item := range spec.Paths.Map() {
		if item != nil && item.Patch != nil {
			document.patchable[route] = item.Patch.Extensions[kindExtension]
		}
	}
	return document, nil
}

// withoutJSONSchemaForms takes from a part of a document what OpenAPI 3.1 allows
// and older releases of the library cannot decode: a number as an exclusive
// bound, and a boolean as a schema. Only the library sees the result.
func withoutJSONSchemaForms(part *tree.Value) *tree.Value {
	asObject := func(schema *tree.Value) *tree.Value {
		if schema.Kind() == tree.Bool {
			return tree.NewObject(nil, schema.Pos())
		}
		return schema
	}
	return part.MapFields(func(field tree.Field) *tree.Value {
		switch field.Key {
		case "exclusiveMinimum", "exclusiveMaximum":
			if field.Value.Kind() == tree.Number {
				return nil
			}
		case "items", "not", "schema":
			return asObject(field.Value)
		case "allOf", "anyOf", "oneOf":
			return field.Value.MapItems(func(_ int, branch *tree.Value) *tree.Value { return asObject(branch) })
		case "properties", "schemas":
			return field.Value.MapFields(func(named tree.Field) *tree.Value { return asObject(named.Value) })
		}
		return field.Value
	})
}
