// Package testgen makes up schemas and values from a seed, for property tests
// and benchmarks.
package testgen

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// Object is a JSON object.
type Object = map[string]any

// Generator gives the same results for the same seed and calls.
type Generator struct {
	*rand.Rand
	// Constrained adds required fields, enums, bounds and branches to schemas.
	// Values do not heed them, so they then fit a schema's types but may be invalid.
	Constrained bool
}

// New returns a generator.
func New(seed uint64) *Generator { return &Generator{Rand: rand.New(rand.NewPCG(seed, 0))} }

func pick[T any](g *Generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *Generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *Generator) name() string {
	return pick(g, "name", "size", "mode", "rules", "port", "items", "for", "a.b/c", "x-y", "type", "description")
}

// CRD returns a CRD as JSON, with one version, v1, whose spec has this schema.
func CRD(group, kind string, spec Object) []byte {
	plural := strings.ToLower(kind) + "s"
	text, _ := json.Marshal(Object{ // plain data always encodes
		"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": Object{"name": plural + "." + group},
		"spec": Object{"group": group, "scope": "Namespaced", "names": Object{"kind": kind, "plural": plural},
			"versions": []any{Object{"name": "v1", "served": true, "storage": true,
				"schema": Object{"openAPIV3Schema": Object{"type": "object", "properties": Object{"spec": spec}}}}}},
	})
	return text
}

// Resource returns an object of a kind that CRD defined.
func Resource(group, kind string, spec any) Object {
	return Object{"apiVersion": group + "/v1", "kind": kind, "metadata": Object{"name": "sample"}, "spec": spec}
}

// Schema returns a structural schema at most depth levels deep.
func (g *Generator) Schema(depth int) Object {
	var schema Object
	switch shape := g.IntN(10); {
	case depth <= 0 || shape < 2:
		schema = g.leaf()
	case shape < 4:
		schema = Object{"type": "array", "items": g.Schema(depth - 1)}
	case shape < 5:
		schema = Object{"type": "object", "additionalProperties": g.Schema(depth - 1)}
	default:
		schema = g.Struct(depth, 1+g.IntN(4))
	}
	if g.Constrained {
		g.constrain(schema)
	} else if g.oneIn(8) {
		schema["default"] = g.Value(schema)
	}
	if g.oneIn(10) {
		schema["nullable"] = true
	}
	return schema
}

// Struct returns the schema of an object with some declared fields.
func (g *Generator) Struct(depth, fields int) Object {
	properties := Object{}
	for len(properties) < fields {
		name := g.name()
		if properties[name] != nil {
			name = fmt.Sprint("field", len(properties))
		}
		properties[name] = g.Schema(depth - 1)
	}
	schema := Object{"type": "object", "properties": properties}
	if g.oneIn(8) && !g.Constrained {
		schema["x-kubernetes-preserve-unknown-fields"] = true
	}
	return schema
}

func (g *Generator) leaf() Object {
	switch name := pick(g, "string", "string", "integer", "number", "boolean", "int-or-string", "preserve-unknown-fields"); name {
	case "int-or-string", "preserve-unknown-fields":
		return Object{"x-kubernetes-" + name: true}
	default:
		return Object{"type": name}
	}
}

func (g *Generator) constrain(schema Object) {
	if g.oneIn(2) {
		maps.Copy(schema, g.constraint(schema))
	}
	if g.oneIn(4) {
		schema[pick(g, "allOf", "anyOf", "oneOf")] = []any{g.constraint(schema), g.constraint(schema)}
	} else if g.oneIn(12) {
		schema["not"] = g.constraint(schema)
	}
}

func (g *Generator) constraint(schema Object) Object {
	size := int64(g.IntN(4))
	switch properties, _ := schema["properties"].(Object); {
	case properties != nil:
		return Object{"required": []any{pick(g, slices.Sorted(maps.Keys(properties))...)}}
	case schema["type"] == "object":
		return Object{pick(g, "minProperties", "maxProperties"): size}
	case schema["type"] == "array":
		return Object{pick(g, "minItems", "maxItems"): size}
	case schema["type"] == "string":
		return pick(g, Object{"minLength": size}, Object{"maxLength": size}, Object{"pattern": "^[a-z]"},
			Object{"format": pick(g, "ipv4", "duration", "colour")}, Object{"enum": []any{g.text(), g.text(), nil}})
	case schema["type"] == "integer" || schema["type"] == "number":
		bound := pick[any](g, size, size-2, 0.5)
		return pick(g, Object{"minimum": size, "exclusiveMinimum": g.oneIn(2)}, Object{"maximum": size, "exclusiveMaximum": g.oneIn(2)},
			Object{"multipleOf": size + 1}, Object{"enum": []any{size, int64(1)}}, Object{"enum": []any{bound}})
	}
	return Object{}
}

func (g *Generator) text() string {
	return pick(g, "", "web", "80", "true", "1h", "10.0.0.1", "お茶", "${x}", "two\nlines")
}

func (g *Generator) integer() int64 { return pick[int64](g, 0, 1, 2, -1, 3, 8080, 1<<53+1) }

// Value returns a value of a schema's types. Only its free-form parts hold null.
func (g *Generator) Value(schema Object) any {
	switch schema["type"] {
	case "string":
		return g.text()
	case "integer":
		return g.integer()
	case "number":
		return pick[any](g, g.integer(), 0.1, -2.5, 1e-9, 1e300)
	case "boolean":
		return g.oneIn(2)
	case "array":
		items := make([]any, g.IntN(4))
		for i := range items {
			items[i] = g.Value(schema["items"].(Object))
		}
		return items
	case "object":
		return g.object(schema)
	}
	if schema["x-kubernetes-int-or-string"] != nil {
		return pick[any](g, g.integer(), g.text())
	}
	return Object{"free": g.Junk(2)}
}

func (g *Generator) object(schema Object) Object {
	object := Object{}
	properties, _ := schema["properties"].(Object)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if !g.oneIn(3) {
			object[name] = g.Value(properties[name].(Object))
		}
	}
	for range g.IntN(3) {
		if values, isMap := schema["additionalProperties"].(Object); isMap {
			object[g.name()] = g.Value(values)
		} else if schema["x-kubernetes-preserve-unknown-fields"] != nil {
			object["extra"] = g.Junk(2)
		}
	}
	return object
}

// Junk returns any JSON value at most depth levels deep.
func (g *Generator) Junk(depth int) any {
	switch shape := g.IntN(4); {
	case depth > 0 && shape == 0:
		items := make([]any, g.IntN(4))
		for i := range items {
			items[i] = g.Junk(depth - 1)
		}
		return items
	case depth > 0 && shape == 1:
		object := Object{}
		for range g.IntN(4) {
			object[g.name()] = g.Junk(depth - 1)
		}
		return object
	}
	return pick[any](g, nil, true, g.integer(), 0.25, g.text())
}

// Spoil returns a copy of a value with junk in place of some of its parts.
func (g *Generator) Spoil(value any) any {
	if g.oneIn(6) {
		return g.Junk(2)
	}
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = g.Spoil(item)
		}
		return items
	case Object:
		object := Object{}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			object[key] = g.Spoil(value[key])
		}
		return object
	}
	return value
}
