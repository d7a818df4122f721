// Package constraints checks a value against what a schema says beyond fields and
// types: required fields, enums, bounds, patterns, formats, the branches of allOf,
// anyOf, oneOf and not, and, through package celrules, its CEL rules. It takes
// values that conform and have their defaults.
package constraints

import (
	"math"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/celrules"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// Resource checks a whole custom resource. Old is the stored one, or nil for a create.
func Resource(c *findings.Collector, rules *celrules.Run, resource, old *tree.Value, kind *kinds.Kind) {
	resource = asValidated(resource, kind)
	w := walker{Collector: c, rules: rules, minor: kind.Minor, lacksDefaults: kind.LacksDefaults, old: old}
	if status := old.Get("status"); status != nil && kind.StatusSubresource {
		resource, w.keepsStatus = resource.With("status", status), true
	}
	w.value(resource, kind.Root, kind.Root)
	checkReplicas(c, resource, kind.SpecReplicasPath)
}

// Value checks a part of an object, or a request to a REST API.
func Value(c *findings.Collector, rules *celrules.Run, v *tree.Value, node *kinds.Node) {
	w := walker{Collector: c, rules: rules}
	if node != nil && node.Plain {
		w.request(v, node)
	} else {
		w.value(stored.SchemaDefaults(v, node), node, node)
	}
}

// asValidated returns a custom resource as the server has it when it validates.
func asValidated(value *tree.Value, kind *kinds.Kind) *tree.Value {
	value = stored.SchemaDefaults(value, kind.Root)
	if kind.StatusSubresource {
		value = value.Without("status")
	}
	if metadata := value.Get("metadata"); metadata.Get("name").Text() == "" && !metadata.IsUnknown() {
		value = value.With("metadata", metadata.With("name", generatedName(metadata)))
	}
	return value
}

// generatedName returns a name like the one that the server would make up. With
// nothing to make it from, which is reported elsewhere, it is unknown.
func generatedName(metadata *tree.Value) *tree.Value {
	prefix := metadata.Get("generateName")
	if text := prefix.Text(); text != "" && !metadata.Get("name").IsUnknown() {
		return tree.NewString(stored.GeneratedName(text), tree.Pos{}).Replacing(prefix)
	}
	return tree.NewUnknown(tree.Pos{})
}

// checkReplicas checks the field that a scale subresource reads.
func checkReplicas(c *findings.Collector, value *tree.Value, jsonPath string) {
	if jsonPath == "" {
		return
	}
	keys := strings.Split(strings.TrimPrefix(jsonPath, "."), ".")
	replicas := value.Dig(keys...)
	if n, whole := replicas.Int(); replicas.IsNull() || replicas.IsUnknown() || whole && n >= 0 && n <= math.MaxInt32 {
		return
	}
	finding := c.Errorf(diag.CodeValue, "is %s, but a replica count must be an integer from 0 to %d", replicas.Show(), math.MaxInt32)
	for _, key := range keys {
		finding.Below(diag.Key(key))
	}
}
