package load

import (
	"github.com/getkin/kin-openapi/openapi3"

	"github.com/morphcheck/morphcheck/internal/kinds"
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
