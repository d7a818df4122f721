package celcheck

import (
	"fmt"
	"slices"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/checker"
	"github.com/google/cel-go/ext"
	"k8s.io/apimachinery/pkg/util/version"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/apiserver/pkg/cel/library"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server/celeval"
	"github.com/morphcheck/morphcheck/internal/server/features"
)

// The limits of a device selector, and of what it reads of a device.
const (
	maxSelectorLength = 10 << 10
	maxSelectorCost   = 1_000_000

	maxDomainLength = 63
	maxNameLength   = 32
	maxValueLength  = 64
	maxAttributes   = 32
)

func checkClaim(spec site) {
	spec.each("devices.requests.exactly", checkSelectors)
	spec.each("devices.requests.firstAvailable", checkSelectors)

	var total uint64
	derive := func(s site) {
		total += s.compileForDevice(deviceSettings.isAttribute, "a bool, an int, a string or a version")
	}
	spec.each("devices.requests.exactly.derivedAttributes.expression", derive)
	spec.each("devices.requests.firstAvailable.derivedAttributes.expression", derive)
	if total > maxSelectorCost {
		spec.collector.Errorf(diag.CodeCEL, "the derived attributes have an estimated cost of %d in all, over the limit of %d", total, maxSelectorCost).
			Below(spec.path...).Below(diag.Key("devices"))
	}
}

func checkSelectors(holder site) {
	holder.each("selectors.cel.expression", func(s site) { s.compileForDevice(deviceSettings.isCondition, "a bool") })
}

// compileForDevice returns the estimated cost of an expression that it does not report.
func (s site) compileForDevice(fits func(deviceSettings, *cel.Type) bool, expected string) (cost uint64) {
	if len(s.value.Text()) > maxSelectorLength {
		return 0 // package rules reports it
	}
	settings := deviceSettings{
		minor:     s.minor,
		shareable: s.gates.Enabled(features.DRAConsumableCapacity, s.minor),
		lists:     s.gates.Enabled(features.DRAListTypeAttributes, s.minor),
	}
	s.compile(func(text string, env environment.Type) string {
		result, estimate, err := settings.compile(text, env)
		switch {
		case err != nil:
			return err.Error()
		case !fits(settings, result):
			return fmt.Sprintf("must evaluate to %s, not to %v", expected, result)
		case estimate > maxSelectorCost:
			return fmt.Sprintf("has an estimated cost of %d, over the limit of %d", estimate, maxSelectorCost)
		}
		cost = estimate
		return ""
	})
	return cost
}

// deviceSettings are what the variable "device" depends on.
type deviceSettings struct {
	minor            int
	shareable, lists bool
}

var deviceEnvironments sync.Map // deviceSettings to func() (*environment.EnvSet, error)

func (d deviceSettings) compile(text string, envType environment.Type) (result *cel.Type, cost uint64, err error) {
	build, _ := deviceEnvironments.LoadOrStore(d, sync.OnceValues(d.environments))
	environments, err := build.(func() (*environment.EnvSet, error))()
	if err != nil {
		return nil, 0, err
	}
	env, err := environments.Env(envType)
	if err != nil {
		return nil, 0, err
	}
	ast, issues := env.Compile(text)
	if err = issues.Err(); err == nil {
		_, err = env.Program(ast)
	}
	if err != nil {
		return nil, 0, fmt.Errorf("compilation failed: %w", err)
	}
	estimate, err := env.EstimateCost(ast, &library.CostEstimator{SizeEstimator: deviceSizes{}})
	if err != nil {
		return nil, 0, fmt.Errorf("cost estimation failed: %w", err)
	}
	return ast.OutputType(), estimate.Max, nil
}

func (d deviceSettings) isCondition(result *cel.Type) bool {
	return result.IsExactType(cel.BoolType) || result.IsExactType(d.attributeType().CelType())
}

func (d deviceSettings) isAttribute(result *cel.Type) bool {
	if d.lists && result.TypeName() == "list" {
		result = result.Parameters()[0]
	}
	return slices.ContainsFunc([]*cel.Type{cel.BoolType, cel.IntType, cel.StringType, cel.AnyType, cel.DynType, apiservercel.SemverType}, result.IsExactType)
}

func (d deviceSettings) attributeType() *apiservercel.DeclType {
	if d.lists {
		return apiservercel.DynType
	}
	return apiservercel.AnyType
}

func (d deviceSettings) environments() (*environment.EnvSet, error) {
	byDomainAndName := func(value *apiservercel.DeclType) *apiservercel.DeclType {
		return apiservercel.NewMapType(apiservercel.StringType, apiservercel.NewMapType(apiservercel.StringType, value, maxAttributes), maxAttributes)
	}
	fields := map[string]*apiservercel.DeclField{}
	declare := func(name string, t *apiservercel.DeclType) {
		fields[name] = apiservercel.NewDeclField(name, t, true, nil, nil)
	}
	declare("driver", apiservercel.StringType)
	declare("attributes", byDomainAndName(d.attributeType()))
	declare("capacity", byDomainAndName(apiservercel.QuantityDeclType))
	if d.shareable {
		declare("allowMultipleAllocations", apiservercel.BoolType)
	}
	device := apiservercel.NewObjectType("kubernetes.DRADevice", fields)
	libraries := d.minor - 1
	if d.lists { // which brought includes, before other expressions had it
		libraries = max(libraries, celeval.IncludesSince)
	}
	return celeval.Libraries(libraries).Extend(environment.VersionedOptions{
		IntroducedVersion: version.MajorMinor(1, 0),
		EnvOptions:        []cel.EnvOption{ext.Bindings(ext.BindingsVersion(0)), cel.Variable("device", device.CelType())},
		DeclTypes:         []*apiservercel.DeclType{device},
	})
}

// deviceSizes bounds the parts of "device" for the estimate of a cost.
type deviceSizes struct{}

func (deviceSizes) EstimateSize(element checker.AstNode) *checker.SizeEstimate {
	path := element.Path()
	if len(path) < 2 || path[0] != "device" {
		return nil
	}
	size := uint64(maxValueLength)
	switch isKey := path[len(path)-1] == "@keys"; {
	case path[1] == "driver", isKey && len(path) == 3:
		size = maxDomainLength
	case isKey:
		size = maxNameLength
	case len(path) <= 3:
		size = maxAttributes
	}
	return &checker.SizeEstimate{Max: size}
}

func (deviceSizes) EstimateCallCost(string, string, *checker.AstNode, []checker.AstNode) *checker.CallEstimate {
	return nil
}
