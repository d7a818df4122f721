// Package tohcl writes resources as kubernetes_manifest blocks that apply.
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
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// DefaultResourceType is hashicorp/kubernetes' resource.
const DefaultResourceType = "kubernetes_manifest"

// maxDepth bounds the nesting of a block, whose indentation is quadratic in it.
const maxDepth = 500

// Writer writes blocks whose names differ.
type Writer struct {
	resourceType, namespace string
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
	return &Writer{resourceType, namespace, map[string]int{}}, nil
}

// Block returns a resource's block, or the errors that stand in its way. The kind
// is nil if there is no schema. A primitive is converted to the type it needs.
func (w *Writer) Block(resource *tree.Value, kind *kinds.Kind) ([]byte, diag.List) {
	c := findings.New(resource)
	value := resource.Without("status")
	if value.HasUnknown() {
		c.Errorf(diag.CodeValue, "has values that are not known yet, which cannot be written").WithHelp("decrypt or render it first")
	}
	if value.Depth() > maxDepth {
		c.Errorf(diag.CodeValue, "is nested deeper than the limit of %d levels for HCL", maxDepth)
	}
	if value.Dig("metadata", "name").IsNull() {
		c.Errorf(diag.CodeRequired, "Terraform needs a name, and cannot have one generated").Below(diag.Key("metadata"), diag.Key("name"))
	}
	var root *kinds.Node
	if kind != nil {
		root = kind.Root
		value = conform.Resource(c, value, kind, conform.Options{Convert: true})
	}
	if found := c.Diagnostics(); found.HasErrors() {
		return nil, found
	}
	value = tidy(value.With("metadata", w.metadata(value.Get("metadata"), kind)), root)

	file := hclwrite.NewEmptyFile()
	body := file.Body().AppendNewBlock("resource", []string{w.resourceType, w.name(value)}).Body()
	body.SetAttributeRaw("manifest", tokens(nil, value, true))
	if w.resourceType == DefaultResourceType && kind != nil && kind.Is("", "Secret") && value.Get("stringData") != nil {
		// The server never returns stringData. The other two are the provider's default.
		body.AppendNewline()
		body.SetAttributeValue("computed_fields", cty.TupleVal([]cty.Value{
			cty.StringVal("stringData"), cty.StringVal("metadata.annotations"), cty.StringVal("metadata.labels")}))
	}
	return hclwrite.Format(file.Bytes()), nil
}

func (w *Writer) metadata(metadata *tree.Value, kind *kinds.Kind) *tree.Value {
	metadata = metadata.Without("uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp",
		"deletionGracePeriodSeconds", "managedFields", "selfLink")
	annotations := metadata.Get("annotations")
	switch kept := annotations.Without("kubectl.kubernetes.io/last-applied-configuration", "deployment.kubernetes.io/revision",
		"deprecated.daemonset.template.generation"); {
	case kept == annotations:
	case kept.Len() == 0:
		metadata = metadata.Without("annotations")
	default:
		metadata = metadata.With("annotations", kept)
	}
	switch {
	case kind == nil:
	case kind.Scope == kinds.ClusterScoped:
		return metadata.Without("namespace")
	case kind.Scope == kinds.Namespaced && metadata.Get("namespace").Text() == "":
		fields := slices.Clone(metadata.Without("namespace").Fields())
		afterName := slices.IndexFunc(fields, func(field tree.Field) bool { return field.Key == "name" }) + 1
		return metadata.WithFields(slices.Insert(fields, afterName, tree.Field{Key: "namespace", Value: tree.NewString(w.namespace, tree.Pos{})}))
	}
	return metadata
}

// tidy spells a value as the server will store it, so that a plan settles.
func tidy(v *tree.Value, node *kinds.Node) *tree.Value {
	switch {
	case node == nil:
		return v
	case v.IsNull() && node.GoTyped && node.Shape == kinds.String:
		return tree.NewString("", v.Pos()) // in a map or a list, that is what null decodes to
	case node.Shape == kinds.Quantity:
		if quantity, parses := conform.Quantity(v); parses {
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
