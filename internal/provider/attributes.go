package provider

import (
	"maps"
	"math/big"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// attributes is the content of a block. Terraform has checked its types, so the
// only values that do not convert are unknown, and those read as unset.
type attributes map[string]tftypes.Value

func as[T any](value tftypes.Value) T {
	var content T
	_ = value.As(&content)
	return content
}

func attributesOf(value tftypes.Value) attributes { return as[map[string]tftypes.Value](value) }

func (a attributes) known(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !a[name].IsFullyKnown() })
}

// isSet reports whether the block has such an attribute, and it is not null.
func (a attributes) isSet(name string) bool { return a[name].Type() != nil && !a[name].IsNull() }

// with returns a copy with one attribute set.
func (a attributes) with(name string, value tftypes.Value) attributes {
	changed := attributes{}
	maps.Copy(changed, a)
	changed[name] = value
	return changed
}

// number returns a number as text, or "".
func (a attributes) number(name string) string {
	if !a.isSet(name) || !a.known(name) {
		return ""
	}
	number := as[big.Float](a[name])
	return number.Text('g', -1)
}

func (a attributes) text(name string) string { return as[string](a[name]) }

func (a attributes) flag(name string) bool { return as[bool](a[name]) }

// texts returns nil for a null list, and not for an empty one.
func (a attributes) texts(name string) []string {
	if a[name].IsNull() {
		return nil
	}
	texts := []string{}
	for _, item := range as[[]tftypes.Value](a[name]) {
		if item.IsKnown() && !item.IsNull() {
			texts = append(texts, as[string](item))
		}
	}
	return texts
}

func (a attributes) textMap(name string) map[string]string {
	texts := map[string]string{}
	for key, entry := range attributesOf(a[name]) {
		if entry.IsKnown() && !entry.IsNull() {
			texts[key] = as[string](entry)
		}
	}
	return texts
}

func (a attributes) blocks(name string) []attributes {
	var blocks []attributes
	for _, item := range as[[]tftypes.Value](a[name]) {
		blocks = append(blocks, attributesOf(item))
	}
	return blocks
}

// block returns nil, in which all is unset, if there is no such block.
func (a attributes) block(name string) attributes {
	if blocks := a.blocks(name); len(blocks) > 0 {
		return blocks[0]
	}
	return nil
}

// encodeBlock takes what the block lacks, and what is write-only, as null.
func encodeBlock(schema *tfprotov6.Schema, t tftypes.Object, block attributes) (*tfprotov6.DynamicValue, error) {
	values := make(map[string]tftypes.Value, len(t.AttributeTypes))
	for _, attribute := range schema.Block.Attributes {
		if values[attribute.Name] = block[attribute.Name]; attribute.WriteOnly || !block.isSet(attribute.Name) {
			values[attribute.Name] = tftypes.NewValue(attribute.Type, nil)
		}
	}
	for _, nested := range schema.Block.BlockTypes {
		if name := nested.TypeName; block.isSet(name) {
			values[name] = block[name]
		} else { // as after an import, or in old state; no blocks are an empty list
			values[name] = tftypes.NewValue(t.AttributeTypes[name], []tftypes.Value{})
		}
	}
	encoded, err := tfprotov6.NewDynamicValue(t, tftypes.NewValue(t, values))
	return &encoded, err
}
