package config

import (
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// A Move is a moved block. Its addresses start at its module, and may have keys.
type Move struct{ From, To string }

func (r fileReader) noteMoved(parsed *hcl.Block) {
	var move Move
	for _, attribute := range attributesOf(parsed.Body) {
		switch attribute.Name {
		case "from":
			move.From = addressIn(attribute.Expr)
		case "to":
			move.To = addressIn(attribute.Expr)
		}
	}
	if move.From != "" && move.To != "" {
		r.module.Moves = append(r.module.Moves, move)
	}
}

// noteRemoved takes a block that does not say for one that destroys nothing. Terraform and OpenTofu differ on that.
func (r fileReader) noteRemoved(parsed *hcl.Block) {
	for _, attribute := range nestedAttributes(parsed.Body, "lifecycle") {
		if attribute.Name == "destroy" && constant(r.parser.Native(r.file, attribute.Expr, false)).RawEquals(cty.True) {
			return
		}
	}
	for _, attribute := range attributesOf(parsed.Body) {
		if attribute.Name == "from" {
			r.module.Forgotten = append(r.module.Forgotten, WithoutKeys(addressIn(attribute.Expr)))
		}
	}
}

// addressIn writes a reference as Terraform prints addresses, or returns "" if it is none.
func addressIn(expr hcl.Expression) string {
	traversal, problems := hcl.AbsTraversalForExpr(expr)
	if problems.HasErrors() {
		return ""
	}
	address := traversal.RootName()
	for _, step := range traversal[1:] {
		switch index, isIndex := step.(hcl.TraverseIndex); {
		case !isIndex:
			address += "." + StepName(step)
		case index.Key.Type() == cty.Number:
			address += "[" + index.Key.AsBigFloat().String() + "]"
		default:
			address += "[" + strconv.Quote(StepName(step)) + "]"
		}
	}
	return address
}
