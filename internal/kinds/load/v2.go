package load

import (
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/morphcheck/morphcheck/internal/kinds"
)

func readV2(text []byte) (*apiDocument, error) {
	var swagger spec.Swagger
	if err := swagger.UnmarshalJSON(text); err != nil {
		return nil, err
	}
	document := &apiDocument{rank: kinds.RankOpenAPIv2, refPrefix: "#/definitions/", schemas: map[string]any{}, patchable: map[string]any{}}
	for name, schema := range swagger.Definitions {
		document.schemas[name] = schema.Extensions[kindExtension]
	}
	if swagger.Paths != nil {
		for route, item := range swagger.Paths.Paths {
			if item.Patch != nil {
				document.patchable[route] = item.Patch.Extensions[kindExtension]
			}
		}
	}
	return document, nil
}
