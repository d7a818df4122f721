package modules

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/terraform/expr"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/terraform/types"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/typed"
)

// Attributes evaluates the whole of a block that has a config.Body, in the form of
// a plan: the blocks of one type are a list of objects.
func (b Body) Attributes() *partial.Value { return evalBody(b.Budget, b.env, b.block.Body) }

func evalBody(budget *limits.Budget, env expr.Env, body *config.Body) *partial.Value {
	if !budget.Spend(1 + len(body.Blocks)) {
		return partial.OverBudget(budget, body.Pos)
	}
	var fields []partial.Field
	for _, a := range body.Arguments {
		fields = append(fields, partial.NewField(a.Name, a.Pos, env.Eval(budget, a.Expr).Bound()))
	}
	byType := map[string][]*partial.Value{}
	for _, nested := range body.Blocks {
		byType[nested.Type] = append(byType[nested.Type], evalNested(budget, env, nested)...)
	}
	for _, nested := range body.Blocks {
		if blocks := byType[nested.Type]; len(blocks) > 0 {
			fields = append(fields, partial.Field{Key: nested.Type, Pos: blocks[0].Pos(), Value: partial.List(blocks, blocks[0].Pos())})
			delete(byType, nested.Type)
		}
	}
	v := partial.Object(fields, body.Pos)
	switch {
	case v.IsPastLimit():
		return partial.UnknownFrom(body.Pos, v)
	case v.Size() > limits.ValueSize:
		return partial.TooLarge(body.Pos)
	}
	return v
}

// evalNested returns the blocks that a nested one stands for. Of a dynamic one, those that may not exist are optional.
func evalNested(budget *limits.Budget, env expr.Env, nested config.NestedBlock) []*partial.Value {
	if nested.ForEach == nil {
		return []*partial.Value{evalBody(budget, env, nested.Body)}
	}
	pos, collection := nested.Body.Pos, env.Eval(budget, nested.ForEach).Bound()
	if collection.IsPastLimit() || !collection.IsCollection() && !collection.IsUnknown() {
		return []*partial.Value{partial.Optional(pos, collection.Cause())}
	}
	var blocks []*partial.Value
	for _, entry := range collection.Entries() {
		iterator := partial.Object([]partial.Field{{Key: "key", Value: entry.Key}, {Key: "value", Value: entry.Value}}, pos)
		block := evalBody(budget, env.With(nested.Iterator, iterator), nested.Body)
		if block.IsPastLimit() {
			return []*partial.Value{block}
		}
		if entry.Uncertain {
			block = partial.Optional(pos, collection.Cause(), block)
		}
		blocks = append(blocks, block)
	}
	return blocks
}

// configured returns a resource as other code reads it: what is written, and unknowns for what its provider fills in.
func (s *scope) configured(budget *limits.Budget, b *config.Block) *partial.Value {
	r := reference{partial.Because(b.Pos, "%s is not wholly known before a plan", b.Name)}
	v := collect(b, s.instances(budget, b), func(_ int, env expr.Env) *partial.Value {
		if !budget.MayBranch() { // reading it must never cost a manifest its verdict
			return partial.Unknown(b.Pos, r.why)
		}
		return r.instance(Body{budget.Child(), b, env, s.run.evaluator})
	})
	if v.IsPastLimit() || v.Size() > limits.ValueSize/2 {
		return partial.Unknown(b.Pos, r.why)
	}
	return v
}

// A reference builds the value of one resource.
type reference struct{ why *partial.Cause }

// open returns an object with the fields that are set, which may have any others.
func (r reference) open(fields []partial.Field, pos tree.Pos) *partial.Value {
	fields = slices.DeleteFunc(fields, func(f partial.Field) bool { return f.Value.IsNull() })
	return partial.Object(append(fields, partial.OtherFields(pos, r.why)), pos)
}

func (r reference) instance(body Body) *partial.Value {
	pos := body.block.Pos
	t, isTyped := typed.Lookup(body.block.Labels[0])
	if !isTyped {
		var fields []partial.Field
		for _, name := range [...]string{"manifest", "name", "namespace", "chart"} {
			fields = append(fields, partial.Field{Key: name, Pos: pos, Value: body.Argument(name)})
		}
		return r.open(fields, pos)
	}
	v := r.block(body.Budget, t.Schema(), body.Attributes())
	for _, name := range [...]string{"data", "binary_data"} {
		if f := v.Field(name); f != nil && t.Kind == "Secret" {
			v = v.With(name, f.Value.WithSensitiveValues())
		}
	}
	blocks := v.Dig("metadata").Items()
	if len(blocks) != 1 || blocks[0].Field("name") == nil || t.Edits {
		return v
	}
	metadata := blocks[0]
	if !t.IsNamespaced() && t.Successor == "" {
		return v.With("id", metadata.Dig("name"))
	}
	if t.IsNamespaced() && metadata.Field("namespace") == nil {
		metadata = metadata.With("namespace", partial.String(object.DefaultNamespace, metadata.Pos()))
	}
	return v.With("metadata", partial.List([]*partial.Value{metadata}, metadata.Pos()))
}

// block gives each attribute the provider's type, so that replicas = 2 reads as "2".
func (r reference) block(budget *limits.Budget, schema typed.Block, v *partial.Value) *partial.Value {
	switch v.Kind() {
	case tree.List:
		return v.MapParts(func(item *partial.Value) *partial.Value { return r.block(budget, schema, item) })
	case tree.Object:
	default:
		return v.WithoutBranches()
	}
	var fields []partial.Field
	for _, f := range v.Fields() {
		a, _ := schema.Attribute(f.Key)
		ty := map[typed.Form]cty.Type{typed.Text: cty.String, typed.Number: cty.Number, typed.Bool: cty.Bool}[a.Form]
		convert := func(part *partial.Value) *partial.Value { return types.Convert(budget, part, ty).Bound() }
		switch {
		case a.Form == typed.NotSent:
			continue
		case a.Form == typed.Nested:
			f.Value = r.block(budget, a.Body, f.Value)
		case a.IsCollection:
			f.Value = f.Value.MapParts(convert)
		default:
			f.Value = convert(f.Value)
		}
		fields = append(fields, f)
	}
	return r.open(fields, v.Pos())
}
