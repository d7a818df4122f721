// Package funcs has Terraform's pure functions and operators on partial values.
// Most are go-cty's, called once their arguments are known. The others are not
// in go-cty, or keep what is known of an argument that is unknown in part, or
// must not cost the size of their argument.
package funcs

import (
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/morphcheck/morphcheck/internal/terraform/files"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/terraform/types"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A Host is the code around a call, for the few functions that need more than their arguments.
type Host interface {
	// Folder is where paths start.
	Folder() *files.Folder
	// ReadFile reads the file that the first argument names.
	ReadFile(name string) *partial.Value
	// Render evaluates a string as a template.
	Render(text, vars *partial.Value) *partial.Value
	// Hide keeps the call, and the places where a value was written, out of excerpts.
	Hide(v *partial.Value)
}

// A call is a function with its evaluated arguments.
type call struct {
	budget *limits.Budget
	host   Host
	name   string
	pos    tree.Pos
	args   []*partial.Value
}

// Call applies a function. One that is not in the table gives an unknown.
func Call(budget *limits.Budget, host Host, name string, args []*partial.Value, pos tree.Pos) *partial.Value {
	f, found := table()[name]
	switch all := partial.List(args, pos); {
	case all.IsPastLimit():
		return partial.UnknownFrom(pos, all)
	case all.Size() > limits.ValueSize:
		return partial.TooLarge(pos)
	case !found:
		return partial.Unknown(pos, partial.Because(pos, "the function %s is not evaluated", name)).FailingWith(args...)
	case len(args) < f.minArgs || len(args) > f.maxArgs:
		return partial.Failf(pos, "%s is called with the wrong number of arguments", name)
	}
	apply := func(args []*partial.Value) *partial.Value { return f.apply(&call{budget, host, name, pos, args}) }
	if f.followsBranches {
		return apply(args).ComputedFrom(args...)
	}
	return partial.Across(budget, args, apply).WithBranchesOnItems().ComputedFrom(args...)
}

// Operate applies one of HCL's operators.
func Operate(budget *limits.Budget, operator function.Function, pos tree.Pos, operands ...*partial.Value) *partial.Value {
	return (&call{budget: budget, name: "an operator", pos: pos, args: operands}).library(operator).ComputedFrom(operands...)
}

// refuse leaves the library's reason out, since that quotes values.
func (c *call) refuse() *partial.Value {
	if partial.AnyUnknown(c.args...) {
		return c.unknown()
	}
	return partial.Failf(c.pos, "%s does not take these arguments", c.name)
}

func (c *call) unknown() *partial.Value { return partial.UnknownFrom(c.pos, c.args...) }

func (c *call) convert(v *partial.Value, ty cty.Type) *partial.Value {
	return types.Convert(c.budget, v, ty)
}

// library calls a function of go-cty, if all its arguments are known.
func (c *call) library(f function.Function) *partial.Value {
	if partial.AnyUnknown(c.args...) {
		return c.unknown()
	}
	return c.invoke(f, c.args, partial.Mask{}, partial.String).DerivedFrom(c.args...)
}

// invoke hands values to go-cty, and makes the strings of its result with text.
func (c *call) invoke(f function.Function, values []*partial.Value, mask partial.Mask, text func(string, tree.Pos) *partial.Value) *partial.Value {
	params := f.Params()
	args := make([]cty.Value, len(values))
	for i, v := range values {
		param := f.VarParam()
		if i < len(params) {
			param = &params[i]
		}
		if param == nil {
			return c.refuse()
		}
		if v = c.convert(v, param.Type); v.HasFailed() && !values[i].HasFailed() || v.IsUnknown() && !values[i].IsUnknown() {
			return partial.UnknownFrom(c.pos, v)
		}
		if !c.budget.SpendOn(v.Size(), v.Kind() == tree.String) || param.Type.IsSetType() && !types.SpendOnSet(c.budget, v) {
			return partial.OverBudget(c.budget, c.pos)
		}
		args[i] = v.ToCty(mask)
	}
	result, err := f.Call(args)
	if err != nil {
		return c.refuse()
	}
	v := partial.FromCtyWith(result, c.pos, text)
	c.budget.Spend(limits.LibraryCost + 2*v.Len())
	c.budget.SpendOn(v.Size(), v.Kind() == tree.String)
	return v
}

// textual calls a library function that edits text. A document keeps its
// positions, and is edited even if it has holes.
func (c *call) textual(f function.Function) *partial.Value {
	var documents, words []*partial.Value
	args := make([]*partial.Value, len(c.args))
	for i, arg := range c.args {
		if args[i] = arg.WithoutBranches(); arg.IsCollection() && arg.HasUnknown() {
			return c.unknown()
		}
		if arg.IsMultiline() || len(arg.Spans()) > 1 && !arg.HasUnknown() {
			documents = append(documents, arg)
			c.budget.Spend(len(arg.Spans()))
		} else {
			words = append(words, arg)
		}
	}
	all := partial.List(c.args, c.pos)
	mask, masked := partial.NewMask(all)
	if !masked || all.HasUnknown() && len(documents) == 0 {
		return c.unknown()
	}
	tracer := partial.NewTracer(documents)
	return c.invoke(f, args, mask, func(text string, pos tree.Pos) *partial.Value {
		return tracer.Trace(mask.Restore(text), pos).WithCause(all.Cause())
	}).WithSources(words...).AsSensitiveAs(all)
}

// rearranging calls a library function that only moves the items of lists. It
// is handed tokens for them, so that they come back as they were.
func (c *call) rearranging(f function.Function) *partial.Value {
	originals := map[string]*partial.Value{}
	args := make([]*partial.Value, len(c.args))
	for i, arg := range c.args {
		if arg.IsOpen() || arg.IsUnknown() {
			return c.unknown()
		}
		c.budget.SpendBytes(arg.Size())
		args[i] = arg.MapParts(func(item *partial.Value) *partial.Value {
			var token string
			switch {
			case item.HasUnknown():
				token = "unknown:" + strconv.Itoa(len(originals))
			case item.IsCollection():
				token = "value:" + strconv.QuoteToASCII(item.Identity())
			case item.Text() == "":
				return item
			default:
				token = "text:" + item.Text()
			}
			if originals[token] == nil || item.IsSensitive() {
				originals[token] = item
			}
			return partial.String(token, item.Pos())
		})
	}
	v := c.invoke(f, args, partial.Mask{}, func(token string, pos tree.Pos) *partial.Value {
		if original := originals[token]; original != nil {
			return original
		}
		return partial.String(token, pos)
	})
	if slices.ContainsFunc(c.args, (*partial.Value).HasNumberOrBool) { // those have no tokens
		return v.AsSensitiveAs(c.args...)
	}
	return v
}

// onStrings makes a function of one that takes known strings.
func onStrings(apply func(*call, []string) *partial.Value) func(*call) *partial.Value {
	return func(c *call) *partial.Value {
		texts := make([]string, len(c.args))
		for i, arg := range c.args {
			if arg = c.convert(arg, cty.String); !arg.IsText() {
				return c.refuse()
			}
			texts[i] = arg.Text()
			c.budget.SpendBytes(len(texts[i]))
		}
		return apply(c, texts).DerivedFrom(c.args...)
	}
}
