package config

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// ModulePath is the name of a module's own folder.
const ModulePath = "path.module"

// A Module is the code of one folder.
type Module struct {
	// Dir is absolute.
	Dir    string
	Blocks []*Block
	// Named holds the blocks by the name that refers to them.
	Named map[string]*Block
	// Providers holds the providers that it configures, such as "kubernetes" or "kubernetes.east".
	Providers    map[string]bool
	HasVariables bool
	// Imported holds the addresses, without keys, that its import blocks lead to.
	Imported map[string]bool

	providerTypes map[string]string
	callees       map[*Block]*Module
	reads         map[string]map[string]bool
}

func newModule(dir string) *Module {
	return &Module{Dir: dir, Named: map[string]*Block{}, Providers: map[string]bool{}, Imported: map[string]bool{},
		providerTypes: map[string]string{}, callees: map[*Block]*Module{}, reads: map[string]map[string]bool{ModulePath: {ModulePath: true}}}
}

func (m *Module) add(blocks ...*Block) {
	for _, b := range blocks {
		m.HasVariables = m.HasVariables || b.Kind == Variable
		m.Blocks = append(m.Blocks, b)
		if first := m.Named[b.Name]; first != nil {
			first.Repeated = true
		} else {
			m.Named[b.Name] = b
		}
	}
}

// ProviderType returns the type of the provider that the module calls by a name.
func (m *Module) ProviderType(localName string) string {
	return cmp.Or(m.providerTypes[localName], localName)
}

// SplitReference returns the name at the start of a traversal, such as "local.size", and the steps after it.
func SplitReference(traversal hcl.Traversal) (name string, rest hcl.Traversal) {
	name, length := traversal.RootName(), 2
	if name == string(Data) {
		length++
	}
	length = min(length, len(traversal))
	for _, step := range traversal[1:length] {
		name += "." + StepName(step)
	}
	return name, traversal[length:]
}

// StepName returns the attribute or the string key that a step takes.
func StepName(step hcl.Traverser) string {
	switch step := step.(type) {
	case hcl.TraverseAttr:
		return step.Name
	case hcl.TraverseIndex:
		if step.Key.Type() == cty.String && step.Key.IsKnown() && !step.Key.IsNull() {
			return step.Key.AsString()
		}
	}
	return ""
}

// VariablesRead returns the variables that an expression reads, also through other
// names. It counts ModulePath as one.
func (m *Module) VariablesRead(expr hclsyntax.Expression) map[string]bool {
	variables := map[string]bool{}
	m.addVariables(variables, expr)
	return variables
}

func (m *Module) addVariables(variables map[string]bool, expr hclsyntax.Expression) {
	for _, traversal := range expr.Variables() {
		name, _ := SplitReference(traversal)
		maps.Copy(variables, m.VariablesBehind(name))
	}
}

// VariablesBehind is VariablesRead for a name. The caller must not change the result.
func (m *Module) VariablesBehind(name string) map[string]bool {
	variables, found := m.reads[name]
	b := m.Named[name]
	if found || b == nil || b.IsOpaque() {
		return variables
	}
	variables = map[string]bool{}
	m.reads[name] = variables
	if b.Kind == Variable {
		variables[name] = true
		return variables
	}
	for _, key := range slices.Sorted(maps.Keys(b.Attributes)) {
		if key != "depends_on" {
			m.addVariables(variables, b.Attributes[key])
		}
	}
	return variables
}
