package tfvalue

import (
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Read returns a Terraform value as a tree, marked as coming from Terraform.
// Lists, sets and tuples all become lists, and keys come sorted. A part that
// JSON cannot hold becomes unknown, with a diagnostic.
func Read(value tftypes.Value) (*tree.Value, diag.List) {
	var r valueReader
	return r.read(value).AsFromTerraform(), r.diagnostics
}

type valueReader struct {
	path        diag.Path
	diagnostics diag.List
}

func (r *valueReader) read(value tftypes.Value) *tree.Value {
	switch {
	case value.Type() == nil:
		return r.refuse("is a zero tftypes.Value, which has no type")
	case !value.IsKnown():
		return tree.NewUnknown(tree.Pos{})
	case value.IsNull():
		return tree.NewNull(tree.Pos{})
	case len(r.path) > tree.MaxDepth:
		return r.refuse(fmt.Sprintf("is nested deeper than the limit of %d levels", tree.MaxDepth))
	}
	switch t := value.Type(); t.(type) {
	case tftypes.List, tftypes.Set, tftypes.Tuple:
		return r.list(value)
	case tftypes.Map, tftypes.Object:
		return r.object(value)
	default:
		return r.other(value)
	}
}

// other reads a primitive, or content that was labelled DynamicPseudoType.
func (r *valueReader) other(value tftypes.Value) *tree.Value {
	var (
		text   string
		truth  bool
		number big.Float
	)
	t := value.Type()
	could := func(want tftypes.Type) bool { return t.Is(want) || t.Is(tftypes.DynamicPseudoType) }
	switch {
	case could(tftypes.String) && value.As(&text) == nil:
		return tree.NewString(text, tree.Pos{})
	case could(tftypes.Bool) && value.As(&truth) == nil:
		return tree.NewBool(truth, tree.Pos{})
	case could(tftypes.Number) && value.As(&number) == nil:
		if exact := tree.NewBigFloat(&number, tree.Pos{}); exact != nil {
			return exact
		}
		return r.refuse("is infinite, or too large for the API server to read")
	case value.As(new([]tftypes.Value)) == nil:
		return r.list(value)
	}
	return r.object(value)
}

func (r *valueReader) list(value tftypes.Value) *tree.Value {
	var elements []tftypes.Value
	if value.As(&elements) != nil {
		return r.refuse("does not hold what its type says")
	}
	items := make([]*tree.Value, len(elements))
	for i, element := range elements {
		items[i] = r.child(diag.Index(i), element)
	}
	return tree.NewList(items, tree.Pos{})
}

func (r *valueReader) object(value tftypes.Value) *tree.Value {
	var entries map[string]tftypes.Value
	if value.As(&entries) != nil {
		return r.refuse("does not hold what its type says")
	}
	fields := make([]tree.Field, 0, len(entries))
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		fields = append(fields, tree.Field{Key: key, Value: r.child(diag.Key(key), entries[key])})
	}
	return tree.NewObject(fields, tree.Pos{})
}

func (r *valueReader) child(step diag.Step, value tftypes.Value) *tree.Value {
	r.path = append(r.path, step)
	child := r.read(value)
	r.path = r.path[:len(r.path)-1]
	return child
}

func (r *valueReader) refuse(message string) *tree.Value {
	r.diagnostics = append(r.diagnostics,
		diag.Diagnostic{Severity: diag.Error, Code: diag.CodeType, Path: slices.Clone(r.path), Message: message})
	return tree.NewUnknown(tree.Pos{})
}
