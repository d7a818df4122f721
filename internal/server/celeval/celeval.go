// Package celeval runs CEL expressions as the API server does, on value trees.
//
// Libraries gives the functions that a Kubernetes release has. A Reader shows trees
// to an expression without copying them, and notes whether it met an unknown value.
// A Budget runs programs within the server's cost limits, and a FileBudget bounds all
// the requests of a file. Packages celrules and admission build on these.
package celeval

import (
	"reflect"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"k8s.io/apimachinery/pkg/util/version"
	admission "k8s.io/apiserver/pkg/admission/plugin/cel"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/environment"
)

var libraries sync.Map // minor release to func() *environment.EnvSet

// Libraries returns, as the set's environment for new expressions, the libraries
// with which release 1.minor evaluates. Zero stands for the newest release. What a
// server takes in a new CRD or policy is that of the release before its own.
func Libraries(minor int) *environment.EnvSet {
	build, found := libraries.Load(minor)
	if !found {
		build, _ = libraries.LoadOrStore(minor, sync.OnceValue(func() *environment.EnvSet { return buildLibraries(minor) }))
	}
	return build.(func() *environment.EnvSet)()
}

// newest is later than any release.
const newest = 1000

func buildLibraries(minor int) *environment.EnvSet {
	if minor <= 0 {
		minor = newest
	}
	base := upstreamLibraries(version.MajorMinor(1, uint(minor)))
	options := []cel.EnvOption{cel.ASTValidators(loopTrimmer{})}
	for _, function := range laterFunctions {
		if minor >= function.since && !base.NewExpressionsEnv().HasFunction(function.name) {
			options = append(options, cel.Function(function.name, function.overload))
		}
	}
	extended, err := base.Extend(environment.VersionedOptions{IntroducedVersion: version.MajorMinor(1, 0), EnvOptions: options})
	if err != nil {
		panic(err) // the options are constants
	}
	return extended
}

// upstreamLibraries calls a function whose signature differs across the versions of
// k8s.io/apiserver that an importer may choose.
func upstreamLibraries(release *version.Version) *environment.EnvSet {
	if withStrictCost, older := any(environment.MustBaseEnvSet).(func(*version.Version, bool) *environment.EnvSet); older {
		return withStrictCost(release, true)
	}
	return any(environment.MustBaseEnvSet).(func(*version.Version) *environment.EnvSet)(release)
}

// WithStrictCost asks for the cost limits that every served release has. Only older
// versions of k8s.io/apiserver have the choice.
func WithStrictCost(declared admission.OptionalVariableDeclarations) admission.OptionalVariableDeclarations {
	if strict := reflect.ValueOf(&declared).Elem().FieldByName("StrictCost"); strict.IsValid() {
		strict.SetBool(true)
	}
	return declared
}

// laterFunctions came after the oldest k8s.io/apiserver that we compile against.
var laterFunctions = [...]struct {
	since    int
	name     string
	overload cel.FunctionOpt
}{
	{37, "includes", cel.MemberOverload("list_includes_dyn_dyn", []*cel.Type{cel.DynType, cel.DynType}, cel.BoolType,
		cel.BinaryBinding(func(holder, wanted ref.Val) ref.Val {
			if list, isList := holder.(traits.Lister); isList {
				return types.Bool(list.Contains(wanted) == types.True)
			}
			return types.Bool(holder.Equal(wanted) == types.True)
		}))},
	{38, "isMask", cel.MemberOverload("cidr_is_mask", []*cel.Type{apiservercel.CIDRType}, cel.BoolType,
		cel.UnaryBinding(func(value ref.Val) ref.Val {
			if cidr, isCIDR := value.(apiservercel.CIDR); isCIDR {
				return types.Bool(cidr.Prefix == cidr.Masked())
			}
			return types.MaybeNoSuchOverloadErr(value)
		}))},
}
