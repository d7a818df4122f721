// Package tohcl writes Terraform code for manifests: a block that applies for each,
// or a few that read their files with the provider's functions. What a block must
// leave out, and what its provider refuses, it asks package client.
package tohcl

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/terraform/manifests"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// DefaultResourceType is hashicorp/kubernetes' resource.
const DefaultResourceType = "kubernetes_manifest"

// maxDepth bounds the nesting of a block, whose indentation is quadratic in it.
const maxDepth = 500

// Writer writes blocks whose names differ.
type Writer struct {
	resourceType, namespace string
	sender                  client.Client
	// names maps each name in use to the last number tried after it.
	names map[string]int
}

// NewWriter returns a writer that gives namespace to the resources that lack one.
func NewWriter(resourceType, namespace string) (*Writer, error) {
	if !hclsyntax.ValidIdentifier(resourceType) {
		return nil, fmt.Errorf("%q is not a valid name for a resource type", resourceType)
	}
	if namespace == "" {
		return nil, errors.New("the namespace is empty")
	}
	sender, known := config.ClientOf(resourceType)
	if !known { // such as a fork of that provider
		sender = client.KubernetesManifest
		sender.Name, sender.ComparesResult = resourceType, false
	}
	return &Writer{resourceType, namespace, sender, map[string]int{}}, nil
}

// Block returns a resource's block, or the errors that stand in its way. The kind
// is nil if there is no schema. A primitive is converted to the type it needs.
func (w *Writer) Block(resource *tree.Value, kind *kinds.Kind) ([]byte, diag.List) {
	found := findings.New(resource)
	value := stored.WithoutBookkeeping(stored.WithoutServerFields(resource, kind))
	if value.HasUnknown() {
		found.Errorf(diag.CodeValue, "has values that are not known yet, which cannot be written").WithHelp("decrypt or render it first")
	}
	if value.Depth() > maxDepth {
		found.Errorf(diag.CodeValue, "is nested deeper than the limit of %d levels for HCL", maxDepth)
	}
	if kind != nil {
		value = w.sender.Sendable(w.withNamespace(value, kind), kind)
		value = tidy(conform.Resource(found, value, kind, conform.Options{Convert: true}), kind.Root)
	}
	var computed []string
	sender := w.sender
	sender.IsComputed = func(path diag.Path) bool {
		if !fieldpath.AnyCovers(manifests.ComputedByDefault, path) {
			computed = append(computed, path.String())
		}
		return true
	}
	sender.Request(found, value, kind)
	if problems := found.Diagnostics(); problems.HasErrors() {
		return nil, problems
	}
	return w.write(value, computed), nil
}

// write lists as computed the fields that the server does not return as they were sent.
func (w *Writer) write(manifest *tree.Value, computed []string) []byte {
	file := hclwrite.NewEmptyFile()
	body := file.Body().AppendNewBlock("resource", []string{w.resourceType, w.name(manifest)}).Body()
	if w.sender.Typed {
		body.SetAttributeRaw("manifest", tokens(nil, manifest, true))
	} else {
		body.SetAttributeRaw("yaml_body", hclwrite.TokensForFunctionCall("yamlencode", tokens(nil, manifest, true)))
	}
	if len(computed) > 0 {
		var paths []cty.Value
		for _, pattern := range manifests.ComputedByDefault { // a list of one's own replaces these
			computed = append(computed, pattern.Example().String())
		}
		for _, path := range slices.Compact(computed) {
			paths = append(paths, cty.StringVal(path))
		}
		body.AppendNewline()
		body.SetAttributeValue("computed_fields", cty.TupleVal(paths))
	}
	return hclwrite.Format(file.Bytes())
}

// withNamespace puts the writer's namespace after the name of a resource that needs one.
func (w *Writer) withNamespace(resource *tree.Value, kind *kinds.Kind) *tree.Value {
	if kind.Scope != kinds.Namespaced || resource.Dig("metadata", "namespace").Text() != "" {
		return resource
	}
	return stored.EditMetadata(resource, func(metadata *tree.Value) *tree.Value {
		fields := slices.Clone(metadata.Without("namespace").Fields())
		afterName := slices.IndexFunc(fields, func(field tree.Field) bool { return field.Key == "name" }) + 1
		return metadata.WithFields(slices.Insert(fields, afterName, tree.Field{Key: "namespace", Value: tree.NewString(w.namespace, tree.Pos{})}))
	})
}

// tidy spells a value as the server will store it, so that a plan settles.
func tidy(v *tree.Value, node *kinds.Node) *tree.Value {
	switch {
	case node == nil:
		return v
	case v.IsNull() && node.GoTyped && node.Shape == kinds.String:
		return tree.NewString("", v.Pos()) // in a map or a list, that is what null decodes to
	case node.Shape == kinds.Quantity:
		if quantity, parses := stored.Quantity(v); parses {
			return tree.NewString(quantity.String(), v.Pos())
		}
	}
	v = v.MapItems(func(_ int, item *tree.Value) *tree.Value { return tidy(item, node.Items) })
	return v.MapFields(func(field tree.Field) *tree.Value {
		value := tidy(field.Value, node.Field(field.Key))
		if value.IsNull() && !node.KeepsNull(field.Key) {
			return nil
		}
		return value
	})
}

func (w *Writer) name(resource *tree.Value) string {
	words := resource.Get("kind").Text() + " " + resource.Dig("metadata", "namespace").Text() + " " + resource.Dig("metadata", "name").Literal()
	base := strings.Join(strings.FieldsFunc(strings.ToLower(words), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }), "_")
	if !hclsyntax.ValidIdentifier(base) {
		base = "_" + base
	}
	name := base
	for w.names[name] > 0 {
		w.names[base]++
		name = base + "_" + strconv.Itoa(w.names[base])
	}
	w.names[name] = cmp.Or(w.names[name], 1)
	return name
}
