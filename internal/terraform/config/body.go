package config

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/typed"
)

// A Body holds what a provider gets of a resource, or of a block in one, in the order in which it is written.
type Body struct {
	Pos       tree.Pos
	Arguments []Argument
	Blocks    []NestedBlock
}

// An Argument is a name with an expression.
type Argument struct {
	Name string
	Pos  tree.Pos
	Expr hclsyntax.Expression
}

// A NestedBlock is a block in a body.
type NestedBlock struct {
	Type string
	// Body is the content of a dynamic block.
	Body *Body
	// ForEach and Iterator are set for a dynamic block.
	ForEach  hclsyntax.Expression
	Iterator string
}

// metaNames are the arguments and blocks of a resource that Terraform keeps for itself.
var metaNames = []string{"count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection"}

// resourceBody reads the body of a resource.
func (r fileReader) resourceBody(parsed *hcl.Block) *Body {
	var schema typed.Block
	if _, isNative := parsed.Body.(*hclsyntax.Body); !isNative {
		if t, isTyped := typed.Lookup(parsed.Labels[0]); isTyped {
			schema = t.Schema()
		}
	}
	body := r.body(parsed, schema)
	body.Arguments = slices.DeleteFunc(body.Arguments, func(a Argument) bool { return slices.Contains(metaNames, a.Name) })
	body.Blocks = slices.DeleteFunc(body.Blocks, func(b NestedBlock) bool { return slices.Contains(metaNames, b.Type) })
	return body
}

// body needs the schema only for JSON, which writes a block as it does a map.
func (r fileReader) body(parsed *hcl.Block, schema typed.Block) *Body {
	body := &Body{Pos: r.parser.Pos(parsed.DefRange)}
	attributes, blocks := split(parsed.Body, func(a *hcl.Attribute) bool {
		known, _ := schema.Attribute(a.Name)
		_, isNoObject := hcl.ExprMap(a.Expr)
		_, isNoList := hcl.ExprList(a.Expr)
		return known.Form == typed.Nested && (!isNoObject.HasErrors() || !isNoList.HasErrors())
	})
	for _, a := range attributes {
		body.Arguments = append(body.Arguments, Argument{a.Name, r.parser.Pos(a.NameRange), r.parser.Native(r.file, a.Expr, true)})
	}
	for _, nested := range blocks {
		if nested.Type == "dynamic" && len(nested.Labels) == 1 {
			body.Blocks = append(body.Blocks, r.dynamic(nested, schema))
			continue
		}
		known, _ := schema.Attribute(nested.Type)
		body.Blocks = append(body.Blocks, NestedBlock{Type: nested.Type, Body: r.body(nested, known.Body)})
	}
	return body
}

func (r fileReader) dynamic(parsed *hcl.Block, schema typed.Block) NestedBlock {
	name := parsed.Labels[0]
	nested := NestedBlock{Type: name, Iterator: name, Body: &Body{Pos: r.parser.Pos(parsed.DefRange)},
		ForEach: &hclsyntax.LiteralValueExpr{Val: constant(nil), SrcRange: parsed.DefRange}}
	attributes, blocks := split(parsed.Body, func(a *hcl.Attribute) bool { return a.Name == "content" })
	for _, a := range attributes {
		switch a.Name {
		case "for_each":
			nested.ForEach = r.parser.Native(r.file, a.Expr, true)
		case "iterator":
			nested.Iterator = hcl.ExprAsKeyword(a.Expr)
		}
	}
	for _, content := range blocks {
		known, _ := schema.Attribute(name)
		pos := nested.Body.Pos
		nested.Body = r.body(content, known.Body)
		nested.Body.Pos = pos
	}
	return nested
}

// split returns a body's attributes and blocks. In JSON, isBlock tells them apart.
func split(body hcl.Body, isBlock func(*hcl.Attribute) bool) (attributes []*hcl.Attribute, blocks hcl.Blocks) {
	attributes = attributesOf(body)
	if native, isNative := body.(*hclsyntax.Body); isNative {
		for _, nested := range native.Blocks {
			blocks = append(blocks, nested.AsHCLBlock())
		}
		return attributes, blocks
	}
	schema := &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "dynamic", LabelNames: oneLabel}}}
	attributes = slices.DeleteFunc(attributes, func(a *hcl.Attribute) bool {
		if a.Name == "dynamic" || !isBlock(a) {
			return a.Name == "dynamic"
		}
		schema.Blocks = append(schema.Blocks, hcl.BlockHeaderSchema{Type: a.Name})
		return true
	})
	content, _, _ := body.PartialContent(schema)
	return attributes, content.Blocks
}

// override puts the arguments of another body in place of those of their names, and its blocks in place of all of their types.
func (b *Body) override(other *Body) {
	b.Arguments = append(slices.DeleteFunc(b.Arguments, func(old Argument) bool {
		return slices.ContainsFunc(other.Arguments, func(a Argument) bool { return a.Name == old.Name })
	}), other.Arguments...)
	b.Blocks = append(slices.DeleteFunc(b.Blocks, func(old NestedBlock) bool {
		return slices.ContainsFunc(other.Blocks, func(nested NestedBlock) bool { return nested.Type == old.Type })
	}), other.Blocks...)
}

// expressions returns all that a body holds, at any depth. The body may be nil.
func (b *Body) expressions() []hclsyntax.Expression {
	if b == nil {
		return nil
	}
	var all []hclsyntax.Expression
	for _, a := range b.Arguments {
		all = append(all, a.Expr)
	}
	for _, nested := range b.Blocks {
		if all = append(all, nested.Body.expressions()...); nested.ForEach != nil {
			all = append(all, nested.ForEach)
		}
	}
	return all
}

// HelmRelease is the type of hashicorp/helm's resource.
const HelmRelease = "helm_release"

// HasBody reports whether the whole body of a type of resource says what reaches a cluster.
func HasBody(resourceType string) bool {
	_, holdsManifest := ClientOf(resourceType)
	return resourceType == HelmRelease || !holdsManifest && strings.HasPrefix(resourceType, typed.Prefix)
}
