package validate_test

import (
	"context"
	"fmt"
	"log"

	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/openapi"
	"github.com/morphcheck/morphcheck/schema"
	"github.com/morphcheck/morphcheck/validate"
)

// sealed returns an immutable ConfigMap, and its schema.
func sealed(colour string) (*manifest.Value, *schema.Schema) {
	registry, err := openapi.Load()
	if err != nil {
		log.Fatal(err)
	}
	resource, _ := manifest.FromMap(map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": "theme"},
		"immutable": true, "data": map[string]any{"colour": colour}})
	s, err := registry.For(resource)
	if err != nil {
		log.Fatal(err)
	}
	return resource, s
}

func ExampleValidator_ValidateUpdate() {
	old, s := sealed("red")
	resource, _ := sealed("blue")
	for _, found := range validate.New().ValidateUpdate(resource, old, s) {
		fmt.Println(found.Code, found.Path)
	}
	// Output: immutable data.colour
}

func ExampleValidator_ValidateContext() {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	resource, s := sealed("red")
	fmt.Println(validate.New().ValidateContext(ctx, resource, nil, s).Err())
	// Output: the check did not finish: context canceled
}
