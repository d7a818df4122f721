package openapi_test

import (
	"fmt"
	"slices"

	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/openapi"
	"github.com/morphcheck/morphcheck/validate"
)

// Load the release that a cluster runs if it is embedded, and else the newest.
func ExampleReleases() {
	release := "1.34"
	if !slices.Contains(openapi.Releases(), release) {
		release = ""
	}
	_, err := openapi.Load(openapi.Kubernetes(release))
	fmt.Println(release, err)
	// Output: 1.34 <nil>
}

// A REST API's schema checks a request. A discriminator picks the branch, so the mistake names its field.
func Example_rest() {
	registry, _ := openapi.Load(openapi.Bytes("pets.yaml", []byte(`
openapi: 3.1.0
components:
  schemas:
    Pet:
      discriminator: {propertyName: kind}
      oneOf: [{$ref: "#/components/schemas/Cat"}, {$ref: "#/components/schemas/Dog"}]
      properties: {id: {type: string, readOnly: true}, kind: {type: string}}
    Cat: {properties: {lives: {type: integer, default: 9}}}
    Dog: {required: [bark], properties: {bark: {type: string}}}
`)))
	pet, _ := registry.Definition("Pet")
	request, _ := manifest.FromMap(map[string]any{"kind": "Dog", "id": "rex"})
	for _, mistake := range validate.New().Validate(request, pet) {
		fmt.Println(mistake.Path, mistake.Message)
	}
	// Output:
	// bark required field is missing
	// id is read-only, so only the server sets it
}
