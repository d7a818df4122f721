package celeval

import (
	"strconv"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/checker"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/version"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/apiserver/pkg/cel/library"
)

// What came after the oldest k8s.io/apiserver that we compile against, by the release whose libraries have it.
const (
	// Backticks came with the parser of 1.37, which compiles new expressions with the libraries of 1.36.
	backticksSince = 36
	// IncludesSince is the release that brought the function includes.
	IncludesSince     = 37
	isMaskSince       = 38
	wideQuantitySince = 38
	urlPartSizesSince = 38
)

const includesOverload = "list_includes_dyn_dyn"

// laterOptions adds to the linked libraries what they lack of those of release 1.minor.
func laterOptions(linked *cel.Env, minor int) environment.VersionedOptions {
	later := environment.VersionedOptions{IntroducedVersion: version.MajorMinor(1, 0)}
	add := func(options ...cel.EnvOption) { later.EnvOptions = append(later.EnvOptions, options...) }
	if minor >= backticksSince {
		add(cel.EnableIdentifierEscapeSyntax())
	}
	if minor >= IncludesSince && !linked.HasFunction("includes") {
		add(cel.Function("includes", cel.MemberOverload(includesOverload, []*cel.Type{cel.DynType, cel.DynType}, cel.BoolType, cel.BinaryBinding(includes))),
			cel.CostEstimatorOptions(checker.OverloadCostEstimate(includesOverload, estimateIncludes)))
		later.ProgramOptions = append(later.ProgramOptions, cel.CostTrackerOptions(interpreter.OverloadCostTracker(includesOverload,
			func(args []ref.Val, result ref.Val) *uint64 {
				return new(library.CostEstimator).CallCost(onePass, "", args, result)
			})))
	}
	if minor >= isMaskSince && !linked.HasFunction("isMask") {
		add(cel.Function("isMask", cel.MemberOverload("cidr_is_mask", []*cel.Type{apiservercel.CIDRType}, cel.BoolType, cel.UnaryBinding(isMask))))
	}
	if minor >= wideQuantitySince {
		add(cel.Function("quantity", cel.Overload("string_to_quantity", []*cel.Type{cel.StringType}, apiservercel.QuantityType, cel.UnaryBinding(wideQuantity))))
	}
	if minor >= urlPartSizesSince-1 { // a cost is estimated for a new expression, with the libraries of the release before
		for part, growth := range map[string]uint64{"scheme": 1, "host": 1, "hostname": 1, "port": 1, "query": 1, "escaped_path": 3} {
			add(cel.CostEstimatorOptions(checker.OverloadCostEstimate("url_get_"+part, estimateURLPart(growth))))
		}
	}
	return later
}

func includes(holder, wanted ref.Val) ref.Val {
	if list, isList := holder.(traits.Lister); isList {
		return types.Bool(list.Contains(wanted) == types.True)
	}
	return types.Bool(holder.Equal(wanted) == types.True)
}

// onePass is a function that the linked libraries price as the later ones price includes: by one pass over a list.
const onePass = "isSorted"

func estimateIncludes(estimator checker.CostEstimator, target *checker.AstNode, args []checker.AstNode) *checker.CallEstimate {
	if (*target).Type().Kind() == types.ListKind {
		return estimator.EstimateCallCost(onePass, "", target, args)
	}
	return &checker.CallEstimate{CostEstimate: sizeOf(*target, estimator).MultiplyByCostFactor(1)}
}

// estimateURLPart bounds a part of a URL by the whole, times what escaping can add.
func estimateURLPart(growth uint64) checker.FunctionEstimator {
	return func(estimator checker.CostEstimator, target *checker.AstNode, _ []checker.AstNode) *checker.CallEstimate {
		size := sizeOf(*target, estimator).Multiply(checker.SizeEstimate{Min: 1, Max: growth})
		return &checker.CallEstimate{CostEstimate: checker.FixedCostEstimate(1), ResultSize: &size}
	}
}

func sizeOf(node checker.AstNode, estimator checker.CostEstimator) checker.SizeEstimate {
	size := node.ComputedSize()
	if size == nil {
		size = estimator.EstimateSize(node)
	}
	if size == nil {
		return checker.UnknownSizeEstimate()
	}
	return *size
}

func isMask(value ref.Val) ref.Val {
	if cidr, isCIDR := value.(apiservercel.CIDR); isCIDR {
		return types.Bool(cidr.Prefix == cidr.Masked())
	}
	return types.MaybeNoSuchOverloadErr(value)
}

// wideQuantity keeps a number of 19 digits as an integer, where the linked parser stops at 18.
func wideQuantity(value ref.Val) ref.Val {
	text, isText := value.(types.String)
	if !isText {
		return types.MaybeNoSuchOverloadErr(value)
	}
	if n, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		return apiservercel.Quantity{Quantity: resource.NewQuantity(n, resource.DecimalSI)}
	}
	quantity, err := resource.ParseQuantity(string(text))
	if err != nil {
		return types.WrapErr(err)
	}
	return apiservercel.Quantity{Quantity: &quantity}
}
