package codec

import (
	"slices"

	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"sigs.k8s.io/yaml"

	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// someItems is how an item is encoded that stands for any number of them.
const someItems = partial.Hole + partial.Hole

func (d Dialect) write(v cty.Value) (string, error) {
	if d == Kubectl {
		text, err := yaml.Marshal(ctyjson.SimpleJSONValue{Value: v})
		return string(text), err
	}
	encode := ctyyaml.YAMLEncodeFunc
	if d == JSON {
		encode = stdlib.JSONEncodeFunc
	}
	text, err := encode.Call([]cty.Value{v})
	if err != nil {
		return "", err
	}
	return text.AsString(), nil
}

// Encode writes a value as text, which has a branch for each variant of the value.
func Encode(budget *limits.Budget, whole *partial.Value, dialect Dialect, pos tree.Pos) *partial.Value {
	variants := whole.Variants()
	var texts []*partial.Value
	for i, v := range variants[:min(len(variants), limits.Branches+1)] {
		if i == 0 || budget.MayBranch() {
			texts = append(texts, encodeVariant(budget, v, dialect, pos))
		}
	}
	return texts[0].WithBranches(texts[1:]...)
}

// Reformat returns a document as the kubectl provider writes it out. That drops
// quotes and sorts keys, which matters only to code that edits the text.
func Reformat(budget *limits.Budget, document *partial.Value, pos tree.Pos) *partial.Value {
	manifest, _ := Decode(budget, document, Kubectl, pos)
	return Encode(budget, manifest, Kubectl, pos)
}

// encodeVariant lets the library write the text, and parses that again to learn
// where each part of the value went.
func encodeVariant(budget *limits.Budget, v *partial.Value, dialect Dialect, pos tree.Pos) *partial.Value {
	elements := v.Size() / limits.NodeSize
	switch {
	case v.IsUnknown():
		return partial.UnknownFrom(pos, v)
	case v.Depth()*elements > limits.ValueSize: // indentation, and go-cty's walks
		return partial.TooLarge(pos)
	case !budget.Spend(elements * (2*limits.LibraryCost + v.Depth()/4)):
		return partial.OverBudget(budget, pos)
	}
	mask, masked := partial.NewMask(v)
	if !masked {
		return partial.UnknownFrom(pos, v)
	}
	encoded, err := dialect.write(encodable(v).ToCty(mask))
	if err != nil {
		return partial.Failf(pos, "the value cannot be encoded")
	}
	text := mask.String(encoded, pos)
	parsed, _ := dialect.parse(encoded, text.HasUnknown())
	spans := appendSpans(nil, newGrid(encoded), parsed, v, false)
	slices.SortStableFunc(spans, func(a, b partial.Span) int { return a.Offset - b.Offset })
	return text.Placed(spans, v)
}

// encodable replaces what is unknown by holes that decode to unknowns again.
func encodable(v *partial.Value) *partial.Value {
	switch {
	case !v.HasUnknown() && !v.HasPerhapsText():
		return v
	case v.Kind() == tree.List && !v.ToTree().IsUnknown():
		return partial.List(v.MapParts(encodable).Items(), v.Pos())
	case v.IsOptional():
		return partial.StringWithHoles(someItems, v.Pos())
	case v.Kind() != tree.Object:
		return partial.StringWithHoles(partial.Hole, v.Pos())
	}
	var fields []partial.Field
	for _, f := range v.Fields() {
		if v.ToTree().Get(f.Key) != nil {
			fields = append(fields, partial.Field{Key: f.Key, Value: encodable(f.Value)})
		}
	}
	if v.IsOpen() {
		fields = append(fields, partial.Field{Key: partial.Hole, Value: partial.StringWithHoles(partial.Hole, v.Pos())})
	}
	return partial.Object(fields, v.Pos())
}

func appendSpans(spans []partial.Span, g *grid, node *tree.Value, v *partial.Value, underKey bool) []partial.Span {
	switch {
	case node == nil:
		return spans
	case !v.IsCollection():
		spans = append(spans, partial.Span{Offset: g.offsetOf(node.Pos()), Pos: v.Pos(), Source: v})
	case !underKey || node.Kind() != v.Kind():
		spans = append(spans, partial.Span{Offset: g.offsetOf(node.Pos()), Pos: v.Pos()})
	}
	for i, item := range node.Items()[:min(len(node.Items()), len(v.Items()))] {
		spans = appendSpans(spans, g, item, v.Items()[i], false)
	}
	for _, f := range node.Fields() {
		if written := v.Field(f.Key); written != nil {
			spans = append(spans, partial.Span{Offset: g.offsetOf(f.Pos), Pos: written.Pos, Sensitive: written.SensitiveKey})
			spans = appendSpans(spans, g, f.Value, written.Value, true)
		}
	}
	return spans
}
