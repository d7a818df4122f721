package terraform

import (
	"slices"

	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"sigs.k8s.io/yaml"

	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

type encoder func(*value) ([]byte, error)

func ctyEncoder(f function.Function) encoder {
	return func(v *value) ([]byte, error) {
		encoded, err := f.Call([]cty.Value{v.toCty()})
		if err != nil {
			return nil, err
		}
		return []byte(encoded.AsString()), nil
	}
}

func (c *call) yamlencode() *value {
	return c.encode(c.args[0], ctyEncoder(ctyyaml.YAMLEncodeFunc), yamljson.YAMLDecode)
}

func (c *call) jsonencode() *value {
	return c.encode(c.args[0], ctyEncoder(stdlib.JSONEncodeFunc), parseJSON)
}

// asRewritten returns a document as the kubectl provider writes it out. That
// drops quotes and sorts keys, which matters only to code that edits the text.
func (c *call) asRewritten(document *value) *value {
	manifest, _ := c.decode(document, parseAsKubectl, c.pos)
	return c.encode(manifest, func(v *value) ([]byte, error) { return yaml.Marshal(ctyjson.SimpleJSONValue{Value: v.toCty()}) }, parseAsKubectl)
}

// encode lets the library write the text, and parses that again to learn where
// each part of the value went.
func (c *call) encode(whole *value, write encoder, parse parser) *value {
	readings := whole.readings()
	var texts []*value
	for i, v := range readings[:min(len(readings), maxAlternatives+1)] {
		switch {
		case i > 0 && !c.mayBranch():
			continue
		case v.isUnknown():
			texts = append(texts, unknownFrom(c.pos, v))
			continue
		case v.depth*v.size/nodeSize > maxValueSize: // indentation, and go-cty's walks
			return tooLarge(c.pos)
		case !c.spend(v.size / nodeSize):
			return c.exhausted(c.pos)
		}
		encoded, err := write(v.encodable())
		if err != nil {
			return c.refuse()
		}
		text := newString(string(encoded), c.pos)
		parsed, _ := parse(text.text)
		text.spans = appendPlaces(nil, newGrid(text.text), parsed, v, false)
		slices.SortStableFunc(text.spans, func(a, b span) int { return a.offset - b.offset })
		text.cause = v.cause
		text.traits |= v.traits & sensitive
		texts = append(texts, text)
	}
	return texts[0].withAlts(texts[1:]...)
}

// encodable replaces what is unknown by holes that decode to unknowns again.
func (v *value) encodable() *value {
	switch {
	case !v.has(vague | wavering):
		return v
	case v.kind == tree.List && !v.toTree().IsUnknown():
		return newList(v.mapParts((*value).encodable).items, v.pos)
	case v.optional:
		return newString(someItems, v.pos)
	case v.kind != tree.Object:
		return newString(hole, v.pos)
	}
	var fields []field
	for _, f := range v.fields {
		if v.toTree().Get(f.key) != nil {
			fields = append(fields, field{key: f.key, value: f.value.encodable()})
		}
	}
	if v.open {
		fields = append(fields, field{key: hole, value: newString(hole, v.pos)})
	}
	return newObject(fields, v.pos)
}

func appendPlaces(spans []span, g *grid, node *tree.Value, v *value, underKey bool) []span {
	if node == nil {
		return spans
	}
	if !underKey || node.Kind() != tree.List && node.Kind() != tree.Object {
		spans = append(spans, span{offset: g.offsetOf(node.Pos()), pos: v.pos})
	}
	for i, item := range node.Items()[:min(len(node.Items()), len(v.items))] {
		spans = appendPlaces(spans, g, item, v.items[i], false)
	}
	for _, f := range node.Fields() {
		if source := v.field(f.Key); source != nil {
			spans = append(spans, span{offset: g.offsetOf(f.Pos), pos: source.pos})
			spans = appendPlaces(spans, g, f.Value, source.value, true)
		}
	}
	return spans
}
