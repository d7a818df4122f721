package morph_test

import (
	"encoding/json"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/morph"
	"github.com/morphcheck/morphcheck/openapi"
	"github.com/morphcheck/morphcheck/schema"
)

const kettleCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kettles.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Kettle, plural: kettles}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                litres: {type: integer}
                finish: {type: string, default: steel}
`

// object builds what Terraform sends for an object literal.
func object(attributes map[string]tftypes.Value) tftypes.Value {
	types := map[string]tftypes.Type{}
	for name, attribute := range attributes {
		types[name] = attribute.Type()
	}
	return tftypes.NewValue(tftypes.Object{AttributeTypes: types}, attributes)
}

func str(text string) tftypes.Value { return tftypes.NewValue(tftypes.String, text) }

// A provider needs five calls: load, look up, morph, payload, and back.
func Example() {
	config := object(map[string]tftypes.Value{
		"apiVersion": str("example.com/v1"),
		"kind":       str("Kettle"),
		"metadata":   object(map[string]tftypes.Value{"name": str("copper")}),
		"spec":       object(map[string]tftypes.Value{"litres": str("2")}),
	})

	registry, err := openapi.Load(openapi.Bytes("kettle.yaml", []byte(kettleCRD)))
	if err != nil {
		panic(err)
	}
	kettle, err := registry.Lookup("example.com/v1", "Kettle")
	if err != nil {
		panic(err)
	}
	planned, diagnostics := morph.ToSchema(config, kettle)
	if diagnostics.HasErrors() {
		panic(diagnostics.Err())
	}
	request, diagnostics := morph.Payload(planned, kettle)
	if diagnostics.HasErrors() {
		panic(diagnostics.Err())
	}
	body, _ := json.Marshal(request)
	fmt.Println(string(body))

	response := map[string]any{"spec": map[string]any{"litres": 2, "finish": "steel", "addedLater": true}}
	state := morph.FromResponse(response, kettle)
	spec, _ := state.ApplyTerraform5AttributePathStep(tftypes.AttributeName("spec"))
	finish, _ := spec.(tftypes.Value).ApplyTerraform5AttributePathStep(tftypes.AttributeName("finish"))
	fmt.Println(finish, state.Type().Equal(planned.Type()))
	// Output:
	// {"apiVersion":"example.com/v1","kind":"Kettle","metadata":{"name":"copper"},"spec":{"litres":2}}
	// tftypes.String<"steel"> true
}

// A list that does not fit a caller's tuple is one short diagnostic.
func Example_tupleLength() {
	within := func(name string, t tftypes.Type) tftypes.Type {
		return tftypes.Object{AttributeTypes: map[string]tftypes.Type{name: t}}
	}
	stored := within("spec", within("acme", within("solvers", tftypes.Tuple{ElementTypes: []tftypes.Type{tftypes.String}})))
	config := map[string]any{"spec": map[string]any{"acme": map[string]any{"solvers": []any{"http", "dns"}}}}

	_, diagnostics := morph.ToType(config, stored)
	fmt.Println(diagnostics.Err())
	// Output: spec.acme.solvers: has 2 items, but the target type is a tuple of 1
}

// So is a nil type, at any depth.
func Example_nilType() {
	target := tftypes.Object{AttributeTypes: map[string]tftypes.Type{
		"spec": tftypes.Object{AttributeTypes: map[string]tftypes.Type{"port": nil}},
	}}

	_, diagnostics := morph.ToType(map[string]any{"spec": map[string]any{"port": 80}}, target)
	fmt.Println(diagnostics.Err())
	// Output: spec.port: the target type is nil
}

func kettleSchema() *schema.Schema {
	registry, err := openapi.Load(openapi.Bytes("kettle.yaml", []byte(kettleCRD)))
	if err != nil {
		panic(err)
	}
	kettle, err := registry.Lookup("example.com/v1", "Kettle")
	if err != nil {
		panic(err)
	}
	return kettle
}

func withSpec(spec map[string]any) map[string]any { return map[string]any{"spec": spec} }

func printAt(value tftypes.Value, block string, names ...string) {
	for _, name := range names {
		found, _, _ := tftypes.WalkAttributePath(value, tftypes.NewAttributePath().WithAttributeName(block).WithAttributeName(name))
		fmt.Println(name, found)
	}
}

func ExamplePlanned() {
	plan, _ := morph.Planned(withSpec(map[string]any{"litres": 2}), kettleSchema())
	printAt(plan, "spec", "litres", "finish")
	// Output:
	// litres tftypes.Number<"2">
	// finish tftypes.String<unknown>
}

func ExampleApplied() {
	kettle := kettleSchema()
	plan, _ := morph.Planned(withSpec(map[string]any{"litres": 2}), kettle)

	// A webhook has changed what was planned, which Terraform would call inconsistent.
	response := withSpec(map[string]any{"litres": 3, "finish": "steel"})
	printAt(morph.Applied(plan, response, kettle), "spec", "litres", "finish")
	// Output:
	// litres tftypes.Number<"2">
	// finish tftypes.String<"steel">
}

func ExamplePrior() {
	kettle := kettleSchema()
	before := withSpec(map[string]any{"litres": 2})
	state := morph.FromResponse(withSpec(map[string]any{"litres": 2, "finish": "steel"}), kettle)

	plan, _ := morph.Planned(before, kettle, morph.Prior(before, state))
	fmt.Println("no change:", plan.Equal(state))
	plan, _ = morph.Planned(withSpec(map[string]any{"litres": 3}), kettle, morph.Prior(before, state))
	printAt(plan, "spec", "litres", "finish")
	// Output:
	// no change: true
	// litres tftypes.Number<"3">
	// finish tftypes.String<"steel">
}

func ExampleComputedFields() {
	plan, _ := morph.Planned(withSpec(map[string]any{"litres": 2}), kettleSchema(), morph.ComputedFields("spec.litres"))
	printAt(plan, "spec", "litres")
	// Output: litres tftypes.Number<unknown>
}

func ExampleRefreshed() {
	registry, _ := openapi.Load()
	resources, _ := registry.Definition("io.k8s.api.core.v1.ResourceRequirements")
	state := morph.FromResponse(map[string]any{"limits": map[string]any{"cpu": "1000m", "memory": "1Gi"}}, resources)

	live := map[string]any{"limits": map[string]any{"cpu": "1", "memory": "2Gi"}}
	printAt(morph.Refreshed(state, live, resources), "limits", "cpu", "memory")
	// Output:
	// cpu tftypes.String<"1000m">
	// memory tftypes.String<"2Gi">
}

func ExampleTuplesAsLists() {
	stored := tftypes.Object{AttributeTypes: map[string]tftypes.Type{"hosts": tftypes.Tuple{ElementTypes: []tftypes.Type{tftypes.String}}}}
	value, _ := morph.ToType(map[string]any{"hosts": []any{"a", "b"}}, stored, morph.TuplesAsLists())
	fmt.Println(value.Type())
	// Output: tftypes.Object["hosts":tftypes.Tuple[tftypes.String, tftypes.String]]
}

func ExampleDropUndeclared() {
	current := tftypes.Object{AttributeTypes: map[string]tftypes.Type{"name": tftypes.String}}
	_, diagnostics := morph.ToType(map[string]any{"name": "a", "clusterName": "b"}, current, morph.DropUndeclared())
	fmt.Println(diagnostics[0].Severity, diagnostics[0].Error())
	// Output: warning clusterName: unknown field, which is dropped
}

func ExampleOmitUnknowns() {
	config := object(map[string]tftypes.Value{"name": str("a"), "address": tftypes.NewValue(tftypes.String, tftypes.UnknownValue)})
	request, _ := morph.Payload(config, nil, morph.OmitUnknowns())
	fmt.Println(request)
	// Output: map[name:a]
}

func ExampleOmitNullObjects() {
	stored := object(map[string]tftypes.Value{
		"kind": str("Kettle"),
		"spec": object(map[string]tftypes.Value{"finish": tftypes.NewValue(tftypes.String, nil)}),
	})
	request, _ := morph.Payload(stored, kettleSchema())
	fmt.Println(request)
	request, _ = morph.Payload(stored, kettleSchema(), morph.OmitNullObjects())
	fmt.Println(request)
	// Output:
	// map[kind:Kettle spec:map[]]
	// map[kind:Kettle]
}
