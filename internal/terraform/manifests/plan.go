package manifests

import (
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/modules"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// IsPlan reports whether a document is the output of "terraform show -json".
func IsPlan(document *tree.Value) bool {
	return document.Get("format_version") != nil && (document.Get("terraform_version") != nil ||
		document.Get("resource_changes") != nil || document.Get("planned_values") != nil)
}

// A planReader gathers the resources of a plan or a state.
type planReader struct {
	Reader
	budget *limits.Budget
	// configured holds the configuration of each block, by its address.
	configured map[string]*tree.Value
	resources  []*Resource
	// stopped is set once a limit on the whole plan has been reported.
	stopped bool
}

// Planned returns the resources that a plan keeps or makes, or that a state holds.
func Planned(plan *tree.Value) []*Resource {
	p := &planReader{budget: limits.NewBudget(), configured: map[string]*tree.Value{}}
	p.noteConfiguration("", plan.Dig("configuration", "root_module"))
	if changes := plan.Get("resource_changes"); changes != nil {
		for _, entry := range changes.Items() {
			p.noteLoss(entry)
			p.addChange(entry)
		}
		return p.resources
	}
	p.addModule(plan.Dig("planned_values", "root_module"))
	p.addModule(plan.Dig("values", "root_module"))
	return p.resources
}

// longestModulePath bounds what is repeated for each block of a module. One past it is read without its configuration.
const longestModulePath = 1000

func (p *planReader) noteConfiguration(prefix string, module *tree.Value) {
	for _, block := range module.Get("resources").Items() {
		p.configured[prefix+block.Get("address").Text()] = block
	}
	for _, call := range module.Get("module_calls").Fields() {
		if len(prefix)+len(call.Key) < longestModulePath {
			p.noteConfiguration(prefix+"module."+call.Key+".", call.Value.Get("module"))
		}
	}
}

func (p *planReader) addModule(module *tree.Value) {
	for _, entry := range module.Get("resources").Items() {
		if r := p.add(entry, module.Get("address").Text(), plannedArguments{values: entry.Get("values"), sensitive: entry.Get("sensitive_values")}); r != nil {
			r.claim.exists = true
		}
	}
	for _, child := range module.Get("child_modules").Items() {
		p.addModule(child)
	}
}

func (p *planReader) addChange(entry *tree.Value) {
	change := entry.Get("change")
	r := p.add(entry, entry.Get("module_address").Text(),
		plannedArguments{values: change.Get("after"), unknown: change.Get("after_unknown"), sensitive: change.Get("after_sensitive")})
	if r == nil || r.Reason != "" && len(r.Values) == 0 && r.Release == nil {
		return
	}
	actions := change.Get("actions").Strings()
	r.claim.adopts = r.claim.adopts || !change.Get("importing").IsNull()
	r.claim.exists = !change.Get("before").IsNull()
	if slices.Contains(actions, "create") || r.Create || r.IsRelease { // without a base, --base may still know the object that this one adopts
		r.Create = r.Create || r.claim.exists
		return
	}
	r.Old = p.before(r, plannedArguments{values: change.Get("before"), sensitive: change.Get("before_sensitive"), pos: entry.Pos()})
	if r.Old != nil && r.Type == nil { // a typed resource leaves out of an update what cannot change
		r.Client.OnImmutable = "" // the plan has decided not to replace it
	}
}

// before returns what was last applied, or the object itself if that was imported.
func (p *planReader) before(r *Resource, args plannedArguments) *tree.Value {
	earlier := &Resource{Client: r.Client, Type: r.Type, Kind: r.Kind, Uncertain: true}
	if p.read(earlier, p.budget.Child(), args); earlier.Certain != nil || args.Argument("object_fields").Len() > 0 {
		return earlier.Certain
	}
	if object := args.Argument("object"); object.Kind() == tree.Object {
		return object.ToTree().AsFromTerraform()
	}
	return nil
}

// add returns nil for an entry that reaches no cluster.
func (p *planReader) add(entry *tree.Value, module string, args plannedArguments) *Resource {
	r := p.newResource(entry, module, args)
	if r == nil {
		return nil
	}
	block := p.configured[r.Block]
	r.claim.cluster = clusterOf(block.Get("provider_config_key").Text(), r.Block != entry.Get("address").Text())
	args.pos, args.hasWriteOnly = entry.Pos(), block.Dig("expressions", "manifest_wo") != nil || !args.values.Get("manifest_wo_version").IsNull()
	if r.Reason == "" {
		p.read(r, p.budget.Child(), args)
	}
	p.resources, p.stopped = append(p.resources, r), r.PastLimit && p.budget.IsRootSpent()
	return r
}

// newResource returns an entry with its address and type, and nothing read yet.
func (p *planReader) newResource(entry *tree.Value, module string, args plannedArguments) *Resource {
	resourceType := entry.Get("type").Text()
	sender, holds := config.ClientOf(resourceType)
	if !holds && !config.HasBody(resourceType) || entry.Get("mode").Text() == "data" || args.values.IsNull() || p.stopped {
		return nil
	}
	address := entry.Get("address").Text()
	r := &Resource{Address: address, Block: config.WithoutKeys(address), Pos: entry.Pos(), Client: sender, Sensitive: true}
	if key := modules.AddressKey(entry.Get("index"), len(p.resources)); entry.Get("index").Kind() == tree.String && strings.HasPrefix(key, "[#") {
		r.Address = strings.TrimPrefix(module+"."+resourceType+"."+entry.Get("name").Text()+key, ".")
	}
	if !holds {
		r.setType(resourceType)
	}
	return r
}

// clusterOf names a provider's configuration by its module and alias. OpenTofu may
// have one for each instance under one alias, which a plan does not tell apart.
func clusterOf(providerKey string, repeated bool) string {
	module, provider := "", providerKey
	if end := strings.LastIndexByte(providerKey, ':'); end >= 0 {
		module, provider = providerKey[:end], providerKey[end+1:]
	}
	_, alias, _ := strings.Cut(provider, ".")
	if repeated && alias != "" {
		return ""
	}
	return module + ":" + alias
}

// plannedArguments are values with the two trees that mark what is unknown and what is sensitive in them.
type plannedArguments struct {
	values, unknown, sensitive *tree.Value
	pos                        tree.Pos
	// hasWriteOnly is set if the block sets manifest_wo, which no plan holds.
	hasWriteOnly bool
}

func (a plannedArguments) Hide(*partial.Value) {} // a plan has no excerpts

func (a plannedArguments) Attributes() *partial.Value { return a.value() }

func (a plannedArguments) Argument(name string) *partial.Value {
	switch sensitive := a.field(name).sensitive; {
	case name == "manifest_wo" && a.hasWriteOnly:
		return partial.Unknown(a.pos, nil)
	case name == "yaml_body" && sensitive.IsTrue(): // the provider marks each, so its keys are no secret for that
		return plannedArguments{values: a.values.Get(name), unknown: a.unknown.Get(name), pos: a.pos}.value().WithSensitiveValues()
	}
	return a.field(name).value()
}

func (a plannedArguments) field(key string) plannedArguments {
	return a.part(func(v *tree.Value) *tree.Value { return v.Get(key) })
}

func (a plannedArguments) item(i int) plannedArguments {
	return a.part(func(v *tree.Value) *tree.Value {
		if i >= len(v.Items()) {
			return nil
		}
		return v.Items()[i]
	})
}

// part passes a mark on the whole down to its parts.
func (a plannedArguments) part(of func(*tree.Value) *tree.Value) plannedArguments {
	if a.values = of(a.values); a.values != nil {
		a.pos = a.values.Pos()
	}
	if !a.unknown.IsTrue() {
		a.unknown = of(a.unknown)
	}
	if !a.sensitive.IsTrue() {
		a.sensitive = of(a.sensitive)
	}
	return a
}

// value joins the three trees. An unknown attribute is absent from the values.
func (a plannedArguments) value() *partial.Value {
	switch {
	case a.unknown.IsTrue():
		return partial.Unknown(a.pos, partial.Because(a.pos, "it is known only after apply"))
	case a.values.Kind() == tree.Object:
		var fields []partial.Field
		for _, f := range slices.Concat(a.unknown.Fields(), a.values.Fields()) {
			if a.values.Get(f.Key) == f.Value || f.Value.IsTrue() && a.values.Get(f.Key) == nil {
				part := a.field(f.Key)
				if part.values == nil {
					part.pos = f.Pos
				}
				fields = append(fields, partial.Field{Key: f.Key, Pos: f.Pos, Value: part.value(), SensitiveKey: a.sensitive.IsTrue()})
			}
		}
		return partial.Object(fields, a.pos)
	case a.values.Kind() == tree.List:
		items := make([]*partial.Value, a.values.Len())
		for i := range items {
			items[i] = a.item(i).value()
		}
		return partial.List(items, a.pos)
	case a.sensitive.IsTrue():
		return partial.FromScalar(a.values, a.pos).AsSensitive()
	}
	return partial.FromScalar(a.values, a.pos)
}
