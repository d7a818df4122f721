package schema_test

import (
	"errors"
	"fmt"

	"github.com/morphcheck/morphcheck/openapi"
	"github.com/morphcheck/morphcheck/schema"
)

const petStore = `
openapi: 3.1.0
components:
  schemas:
    Pet:
      type: object
      description: An animal for sale.
      required: [name]
      properties:
        id: {type: integer, format: int64, readOnly: true}
        name: {type: string}
        size: {type: string, enum: [small, large], default: small, description: How much room it needs.}
        owner: {oneOf: [{type: string}, {type: "null"}]}
        pin: {type: string, writeOnly: true}
        notes: {type: object}
        young: {type: array, items: {$ref: "#/components/schemas/Pet"}}
    Broken: {type: text}
`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func registry() *schema.Registry {
	return must(openapi.Load(openapi.Bytes("pets.yaml", []byte(petStore)), openapi.Kubernetes("1.34")))
}

func pet() *schema.Schema { return must(registry().Definition("Pet")) }

func ExampleRegistry_Definition() {
	pet, err := registry().Definition("Pet")
	fmt.Println(pet.Fields(), err)
	// Output: [id name notes owner pin size young] <nil>
}

func ExampleRegistry_Kinds() {
	for _, kind := range registry().Kinds() {
		if kind.Kind == "Endpoints" || kind.Kind == "Node" {
			fmt.Println(kind.APIVersion, kind.Plural, kind.ShortNames, kind.Scope, kind.Deprecation != "")
		}
	}
	// Output:
	// v1 endpoints [ep] Namespaced true
	// v1 nodes [no] Cluster false
}

// errors.Is tells why there is no schema.
func ExampleRegistry_Lookup() {
	_, err := registry().Lookup("apps/v1", "Deploymnt")
	fmt.Println(errors.Is(err, schema.ErrUnknownKind))
	_, err = registry().Lookup("batch/v1beta1", "CronJob")
	fmt.Println(errors.Is(err, schema.ErrUnservedVersion))
	_, err = registry().Definition("Broken")
	fmt.Println(errors.Is(err, schema.ErrBrokenSchema))
	// Output:
	// true
	// true
	// true
}

func ExampleSchema_Shape() {
	fmt.Println(pet().Shape(), pet().Field("id").Shape(), pet().Field("young").Shape() == schema.List)
	// Output: object integer true
}

// A walk ends if it does not enter a cyclic schema below its start.
func ExampleSchema_Cyclic() {
	var walk func(path string, s *schema.Schema)
	enter := func(path string, s *schema.Schema) {
		if s.Cyclic() {
			fmt.Println(path, "holds itself")
		} else if s != nil {
			walk(path, s)
		}
	}
	walk = func(path string, s *schema.Schema) {
		for _, name := range s.Fields() {
			enter(path+"."+name, s.Field(name))
		}
		enter(path+"[*]", s.Element())
	}
	walk("pet", pet())
	// Output: pet.young[*] holds itself
}

func ExampleSchema_Description() {
	fmt.Println(pet().Field("size").Description())
	// Output: How much room it needs.
}

func ExampleSchema_Required() {
	fmt.Println(pet().Required())
	// Output: [name]
}

func ExampleSchema_Enum() {
	fmt.Println(pet().Field("size").Enum())
	// Output: [tftypes.String<"small"> tftypes.String<"large">]
}

func ExampleSchema_Default() {
	fmt.Println(pet().Field("size").Default())
	fmt.Println(must(registry().Lookup("apps/v1", "Deployment")).Field("spec").Field("replicas").Default())
	// Output:
	// tftypes.String<"small"> true
	// tftypes.Number<"1"> true
}

func ExampleSchema_Format() {
	fmt.Println(pet().Field("id").Format())
	// Output: int64
}

func ExampleSchema_Nullable() {
	fmt.Println(pet().Field("owner").Nullable(), pet().Field("name").Nullable())
	// Output: true false
}

func ExampleSchema_ReadOnly() {
	fmt.Println(pet().Field("id").ReadOnly(), pet().Field("pin").ReadOnly())
	// Output: true false
}

func ExampleSchema_WriteOnly() {
	fmt.Println(pet().Field("pin").WriteOnly(), pet().Field("id").WriteOnly())
	// Output: true false
}

func ExampleSchema_ListType() {
	fmt.Println(must(registry().Lookup("v1", "Service")).Field("spec").Field("ports").ListType())
	// Output: map
}

func ExampleSchema_ListKeys() {
	fmt.Println(must(registry().Lookup("v1", "Service")).Field("spec").Field("ports").ListKeys())
	// Output: [port protocol]
}

func ExampleSchema_KeepsUnknownFields() {
	fmt.Println(pet().Field("notes").KeepsUnknownFields(), pet().KeepsUnknownFields())
	// Output: true false
}
