package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"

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
	Moves    []Move
	// Forgotten holds the addresses, without keys, of its removed blocks that destroy nothing.
	Forgotten []string

	providerTypes map[string]string
	callees       map[*Block]*Module
	references    map[string][]string
	readsPath     map[string]bool
}

func newModule(dir string) *Module {
	return &Module{Dir: dir, Named: map[string]*Block{}, Providers: map[string]bool{}, Imported: map[string]bool{},
		providerTypes: map[string]string{}, callees: map[*Block]*Module{}, references: map[string][]string{}, readsPath: map[string]bool{ModulePath: true}}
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
	if name == string(Data) || name == string(Resource) {
		length++
	}
	length = min(length, len(traversal))
	for _, step := range traversal[1:length] {
		name += "." + StepName(step)
	}
	return strings.TrimPrefix(name, string(Resource)+"."), traversal[length:]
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

// referencesIn returns the names that some expressions read directly.
func referencesIn(exprs ...hclsyntax.Expression) []string {
	var names []string
	for _, expr := range exprs {
		for _, traversal := range expr.Variables() {
			name, _ := SplitReference(traversal)
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// referencesOf is referencesIn for the definition of a name.
func (m *Module) referencesOf(name string) []string {
	names, found := m.references[name]
	if b := m.Named[name]; !found && b != nil && !b.IsOpaque() && b.Kind != Variable {
		arguments := maps.Clone(b.Attributes)
		delete(arguments, "depends_on")
		names = referencesIn(slices.AppendSeq(b.Body.expressions(), maps.Values(arguments))...)
		m.references[name] = names
	}
	return names
}

// NamesBehind returns the names that an expression reads, also through other names.
func (m *Module) NamesBehind(expr hclsyntax.Expression) map[string]bool {
	seen := map[string]bool{}
	for pending := referencesIn(expr); len(pending) > 0; {
		name := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; !seen[name] {
			seen[name], pending = true, append(pending, m.referencesOf(name)...)
		}
	}
	return seen
}

// Reaches reports whether a name reads one that is true in known, also through
// other names. It adds its answers to known.
func (m *Module) Reaches(known map[string]bool, name string) bool {
	if _, answered := known[name]; !answered {
		known[name] = false // which ends a cycle
		known[name] = slices.ContainsFunc(m.referencesOf(name), func(next string) bool { return m.Reaches(known, next) })
	}
	return known[name]
}

// ReadsModulePath reports whether an expression reads ModulePath, also through other names.
func (m *Module) ReadsModulePath(expr hclsyntax.Expression) bool {
	return slices.ContainsFunc(referencesIn(expr), func(name string) bool { return m.Reaches(m.readsPath, name) })
}
