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
	"k8s.io/apimachinery/pkg/util/version"
	admission "k8s.io/apiserver/pkg/admission/plugin/cel"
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
	options := laterOptions(base.NewExpressionsEnv(), minor)
	options.EnvOptions = append(options.EnvOptions, cel.ASTValidators(loopTrimmer{}))
	extended, err := base.Extend(options)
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
