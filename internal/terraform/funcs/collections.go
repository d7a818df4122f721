package funcs

import (
	"math"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/terraform/types"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Merge is the function merge.
func Merge(budget *limits.Budget, pos tree.Pos, objects ...*partial.Value) *partial.Value {
	return (&call{budget: budget, name: "merge", pos: pos, args: objects}).merge()
}

func (c *call) merge() *partial.Value {
	var fields []partial.Field
	known, overridden := 0, 0
	for _, arg := range c.args {
		switch arg.Kind() {
		case tree.Null:
		case tree.Unknown:
			overridden = len(fields)
			fields = append(fields, partial.OtherFields(arg.Pos(), arg.Cause()))
		case tree.Object:
			if known++; arg.IsOpen() {
				overridden = len(fields)
			}
			fields = append(fields, arg.Fields()...)
		default:
			return c.refuse()
		}
	}
	if known == 0 && len(fields) > 0 {
		return c.unknown()
	}
	for i := range overridden {
		fields[i].Overridable = true
	}
	c.budget.Spend(len(fields))
	return partial.Object(fields, c.pos)
}

func (c *call) concat() *partial.Value {
	var items []*partial.Value
	for _, arg := range c.args {
		switch arg.Kind() {
		case tree.Unknown:
			items = append(items, partial.Optional(arg.Pos(), arg.Cause()))
		case tree.List:
			items = append(items, arg.Items()...)
		default:
			return c.refuse()
		}
	}
	c.budget.Spend(len(items))
	return c.listOrUnknown(items)
}

// listOrUnknown keeps a list of which nothing is known from hiding its branches.
func (c *call) listOrUnknown(items []*partial.Value) *partial.Value {
	if len(items) > 0 && !slices.ContainsFunc(items, func(item *partial.Value) bool { return !item.IsOptional() || len(item.Branches()) > 0 }) {
		return c.unknown()
	}
	return partial.List(items, c.pos)
}

func (c *call) flatten() *partial.Value {
	if c.args[0].Kind() != tree.List {
		return c.refuse()
	}
	c.budget.SpendBytes(c.args[0].Size())
	return c.listOrUnknown(c.args[0].Flattened())
}

func (c *call) distinct() *partial.Value {
	list := c.convert(c.args[0].WithoutBranches(), cty.List(cty.DynamicPseudoType))
	if list.Kind() != tree.List {
		return c.refuse()
	}
	c.budget.SpendBytes(list.Size())
	return partial.List(types.Distinct(list.Items()), c.pos).Typed(list.Type())
}

func (c *call) keys() *partial.Value {
	return c.ofFields(func(f *partial.Field) *partial.Value {
		if f.Value.IsOptional() {
			return partial.Optional(f.Pos, f.Value.Cause(), f.KeyValue())
		}
		return f.KeyValue()
	})
}

func (c *call) values() *partial.Value { return c.ofFields((*partial.Field).Current) }

func (c *call) ofFields(part func(*partial.Field) *partial.Value) *partial.Value {
	if c.args[0].Kind() != tree.Object {
		return c.refuse()
	}
	fields := c.args[0].Fields()
	items := make([]*partial.Value, len(fields))
	for i := range fields {
		items[i] = part(&fields[i])
	}
	c.budget.Spend(len(items))
	return partial.List(items, c.pos)
}

func (c *call) length() *partial.Value {
	switch v := c.args[0]; {
	case v.Kind() == tree.String:
		return c.library(stdlib.StrlenFunc)
	case !v.IsCollection() || v.IsOpen():
		return c.refuse()
	default:
		return partial.Int(v.Len(), c.pos)
	}
}

func (c *call) coalesce() *partial.Value {
	for _, arg := range c.args {
		switch {
		case arg.IsUnknown():
			return c.unknown()
		case !arg.IsNull() && (arg.Kind() != tree.String || arg.Text() != ""):
			return types.Unifier(c.budget, c.args)(arg).WithSymbol("")
		}
	}
	return c.refuse()
}

func (c *call) one() *partial.Value {
	switch list := c.args[0]; {
	case list.Kind() != tree.List || list.IsOpen() || list.Len() > 1:
		return c.refuse()
	case list.Len() == 0:
		return partial.Null(c.pos)
	default:
		return list.Items()[0]
	}
}

func (c *call) sum() *partial.Value {
	if len(c.args[0].Items()) == 0 {
		return c.refuse()
	}
	total := partial.Int(0, c.pos)
	for _, item := range c.args[0].Items() {
		total = Operate(c.budget, stdlib.AddFunc, c.pos, total, item)
	}
	return total
}

// quantified is alltrue and anytrue: one item that is decisive settles the answer.
func (c *call) quantified(decisive bool) *partial.Value {
	list := c.convert(c.args[0], cty.List(cty.Bool))
	switch {
	case slices.ContainsFunc(list.Items(), func(item *partial.Value) bool { return !item.IsUnknown() && item.IsTrue() == decisive }):
		return partial.Bool(decisive, c.pos)
	case list.Kind() != tree.List || list.HasUnknown():
		return c.refuse()
	}
	return partial.Bool(!decisive, c.pos)
}

func (c *call) transpose() *partial.Value {
	lists := c.convert(c.args[0], cty.Map(cty.List(cty.String)))
	if lists.Kind() != tree.Object || lists.HasUnknown() {
		return c.refuse()
	}
	var pairs []partial.Field
	for _, f := range lists.Fields() {
		for _, item := range f.Value.Items() {
			pairs = append(pairs, partial.Field{Pos: item.Pos(), Value: f.KeyValue()}.KeyedBy(item))
		}
	}
	return partial.Grouped(pairs, c.pos)
}

func (c *call) setproduct() *partial.Value {
	size := limits.NodeSize * len(c.args)
	for _, arg := range c.args {
		if size *= max(len(arg.Items()), 1); size > limits.ValueSize {
			return partial.TooLarge(c.pos)
		}
	}
	if !c.budget.Spend(size / limits.NodeSize) {
		return partial.OverBudget(c.budget, c.pos)
	}
	return c.rearranging(stdlib.SetProductFunc)
}

func (c *call) numberRange() *partial.Value {
	v := c.library(stdlib.RangeFunc)
	bounds := []float64{0, 0, 1}
	for i, arg := range c.args {
		bounds[i] = arg.ToTree().Float()
	}
	if !v.HasFailed() || bounds[2] == 0 || math.Abs((bounds[1]-bounds[0])/bounds[2]) <= limits.Range {
		return v
	}
	why := partial.Because(c.pos, "range makes more than Terraform's limit of %d numbers", limits.Range).WithSeverity(diag.Error)
	why.Certain = true
	return partial.Failure(c.pos, why) // Terraform fails too, so try catches it
}
