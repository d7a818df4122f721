package celcheck

import (
	"fmt"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/checker"
	"github.com/google/cel-go/ext"
	"k8s.io/apimachinery/pkg/util/version"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/apiserver/pkg/cel/library"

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
}

func checkSelectors(holder site) {
	settings := deviceSettings{
		minor:     holder.minor,
		shareable: holder.gates.Enabled(features.DRAConsumableCapacity, holder.minor),
		lists:     holder.gates.Enabled(features.DRAListTypeAttributes, holder.minor),
	}
	holder.each("selectors.cel.expression", func(s site) {
		if len(s.value.Text()) <= maxSelectorLength { // package rules reports a longer one
			s.compile(settings.problemWith)
		}
	})
}

// deviceSettings are what the variable "device" depends on.
type deviceSettings struct {
	minor            int
	shareable, lists bool
}

var deviceEnvironments sync.Map // deviceSettings to func() (*environment.EnvSet, error)

func (d deviceSettings) problemWith(text string, envType environment.Type) string {
	build, _ := deviceEnvironments.LoadOrStore(d, sync.OnceValues(d.environments))
	environments, err := build.(func() (*environment.EnvSet, error))()
	if err != nil {
		return err.Error()
	}
	env, err := environments.Env(envType)
	if err != nil {
		return err.Error()
	}
	ast, issues := env.Compile(text)
	if issues != nil {
		return "compilation failed: " + issues.String()
	}
	if result := ast.OutputType(); !result.IsExactType(cel.BoolType) && !result.IsExactType(d.attributeType().CelType()) {
		return fmt.Sprintf("must evaluate to a bool, not to %v", result)
	}
	if _, err := env.Program(ast); err != nil {
		return "compilation failed: " + err.Error()
	}
	cost, err := env.EstimateCost(ast, &library.CostEstimator{SizeEstimator: deviceSizes{}})
	if err != nil {
		return "cost estimation failed: " + err.Error()
	}
	if cost.Max > maxSelectorCost {
		return fmt.Sprintf("has an estimated cost of %d, over the limit of %d", cost.Max, maxSelectorCost)
	}
	return ""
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
	return celeval.Libraries(d.minor - 1).Extend(environment.VersionedOptions{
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
