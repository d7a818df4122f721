package modules

import (
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/terraform/expr"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/terraform/types"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// An instance is one instance of a block, or stands for those that cannot be listed.
type instance struct {
	// key ends its address, and name is its key in for_each.
	key  string
	name *partial.Value
	// envs has one element, unless the instance is uncertain and several are candidates.
	envs []expr.Env
	// general covers all of envs.
	general   expr.Env
	uncertain bool
	// absent is set if there is no instance with the values at hand.
	absent bool
	why    *partial.Cause
}

// instances lists a block's instances. If there is none, or they are not known,
// one uncertain instance stands in, so that the body is still checked.
func (s *scope) instances(budget *limits.Budget, b *config.Block) []instance {
	argument := b.Repetition()
	if argument == "" {
		if b.Kind == config.Call && !budget.AddInstances(1) {
			return []instance{{general: s.env(), why: partial.OverBudget(budget, b.Pos).Cause()}}
		}
		return []instance{{envs: []expr.Env{s.env()}, general: s.env()}}
	}
	found, started := s.expanded[b]
	if started && found == nil { // for_each reads its own block
		return []instance{{general: s.env(), uncertain: true, why: partial.Because(b.Pos, "%s depends on itself", b.Name)}}
	}
	if !started {
		s.expanded[b] = nil
		found = repetition{budget.Child(), argument, b.Attributes[argument]}.expand(s, b)
		s.expanded[b] = found
	}
	return found
}

// A repetition is for_each, count or enabled.
type repetition struct {
	budget   *limits.Budget
	argument string
	written  hclsyntax.Expression
}

func (r repetition) expand(s *scope, b *config.Block) []instance {
	entries, why := r.entries(s)
	if !r.budget.AddInstances(max(len(entries), 1)) && (why == nil || !why.PastLimit) {
		why = partial.OverBudget(r.budget, s.pos(r.written)).Cause()
	}
	if why != nil && why.PastLimit {
		return []instance{{general: s.env(), uncertain: true, why: why}}
	}
	var (
		instances  []instance
		candidates []partial.Entry
	)
	for i, entry := range entries {
		if entry.Uncertain {
			candidates = append(candidates, entry)
			continue
		}
		env := r.bind(s, entry)
		instances = append(instances, instance{name: entry.Key, envs: []expr.Env{env}, general: env})
		if r.argument != config.Enabled {
			instances[len(instances)-1].key = AddressKey(entry.Key.ToTree(), i)
		}
	}
	switch {
	case len(instances) == 0:
		return []instance{r.standIn(s.masking(r.budget, r.written), b, candidates, why)}
	case len(candidates) > 0:
		return append(instances, r.standIn(s, b, candidates, why))
	}
	return instances
}

func onlyReported(why *partial.Cause) *partial.Cause {
	if why.IsReported() {
		return why
	}
	return nil
}

// standIn returns the instance for all that are uncertain, or for none.
func (r repetition) standIn(s *scope, b *config.Block, candidates []partial.Entry, why *partial.Cause) instance {
	rest := instance{uncertain: true, absent: len(candidates) == 0, why: why}
	if rest.absent {
		candidates, _ = r.entries(s)
	}
	if why == nil {
		why = partial.Because(b.Pos, "%s has no instance with the values at hand", b.Name)
	}
	unknown := partial.Unknown(b.Pos, why)
	rest.general = r.bind(s, partial.Entry{Key: unknown, Value: unknown})
	for _, entry := range candidates[:min(len(candidates), limits.Variants)] {
		rest.envs = append(rest.envs, r.bind(s, entry))
	}
	switch len(rest.envs) {
	case 0:
		rest.envs = []expr.Env{rest.general}
	case 1:
		rest.general = rest.envs[0]
	}
	return rest
}

// entries evaluates the repetition. The cause is set if it is not wholly known.
func (r repetition) entries(s *scope) ([]partial.Entry, *partial.Cause) {
	v := s.env().Eval(r.budget, r.written).Bound()
	r.budget.KeepValue(v.Size())
	switch {
	case r.argument == config.Enabled:
		return r.enabled(v)
	case r.argument == "count":
		return r.counted(v)
	case !v.IsCollection() && !v.IsUnknown():
		v = partial.Unknown(v.Pos(), partial.Because(v.Pos(), "for_each is %s", v.Noun()))
	}
	entries := v.Entries()
	if v.Kind() == tree.List { // a set may have become a list on the way
		for i := range entries {
			entries[i].Key = entries[i].Value
		}
	}
	if v.IsUnknown() || v.IsOpen() {
		return entries, v.Cause()
	}
	return entries, nil
}

func (r repetition) enabled(v *partial.Value) ([]partial.Entry, *partial.Cause) {
	if v = types.Convert(r.budget, v, cty.Bool); v.Kind() == tree.Bool && !v.IsTrue() {
		return nil, nil
	}
	return []partial.Entry{{Key: v, Uncertain: !v.IsTrue()}}, v.Cause()
}

func (r repetition) counted(v *partial.Value) ([]partial.Entry, *partial.Cause) {
	n, known := types.Integer(r.budget, v)
	for _, branch := range v.Branches() {
		most, _ := types.Integer(r.budget, branch)
		n = max(n, min(most, limits.Variants))
	}
	switch {
	case n > limits.Instances || v.ToTree().Float() > limits.Instances:
		return nil, partial.PastLimit(v.Pos(), "count is more than the limit of %d instances", limits.Instances).Cause()
	case !known && n <= 0:
		return partial.UnknownFrom(v.Pos(), v).Entries(), v.Cause()
	}
	entries := make([]partial.Entry, max(n, 0))
	for i := range entries {
		entries[i] = partial.Entry{Key: partial.Int(i, v.Pos()), Uncertain: !known}
	}
	return entries, v.Cause()
}

func (r repetition) bind(s *scope, entry partial.Entry) expr.Env {
	switch pos := entry.Key.Pos(); r.argument {
	case config.Enabled:
		return s.env()
	case "count":
		return s.env().With("count", partial.ObjectOf("index", entry.Key, pos))
	default:
		return s.env().With("each", partial.Object([]partial.Field{{Key: "key", Value: entry.Key}, {Key: "value", Value: entry.Value}}, pos))
	}
}

// longestKey is the longest key that an address shows.
const longestKey = 200

// AddressKey writes an instance's key. A set of documents has each whole
// document for a key, which may be a Secret, so such a key is only numbered.
func AddressKey(key *tree.Value, ordinal int) string {
	text := key.Text()
	switch {
	case key.Kind() == tree.Number && !key.IsSensitive():
		return "[" + key.Literal() + "]"
	case key.Kind() != tree.String || key.IsSensitive() || len(text) > longestKey || strings.ContainsAny(text, "\n{"):
		return "[#" + strconv.Itoa(ordinal+1) + "]"
	}
	return "[" + strconv.Quote(text) + "]"
}

// collect returns a block as other code sees it: its one instance, null, or a list or an object of them.
func collect(b *config.Block, instances []instance, of func(int, expr.Env) *partial.Value) *partial.Value {
	last, argument := instances[len(instances)-1], b.Repetition()
	switch {
	case len(last.envs) == 0:
		return partial.Unknown(b.Pos, last.why)
	case argument == "" || argument == config.Enabled && !last.uncertain:
		return of(0, last.general)
	case argument == config.Enabled && last.absent:
		return partial.Null(b.Pos)
	case argument == config.Enabled:
		return partial.Unknown(b.Pos, last.why).WithBranches(of(0, last.general))
	case last.absent:
		instances = nil
	case last.uncertain && len(instances) == 1 && argument == "count":
		return partial.Unknown(b.Pos, last.why).WithBranches(partial.List([]*partial.Value{of(0, last.general)}, b.Pos))
	}
	items, fields := make([]*partial.Value, len(instances)), make([]partial.Field, len(instances))
	for i, instance := range instances {
		if items[i] = of(i, instance.general); instance.uncertain {
			fields[i] = partial.Field{Key: partial.Hole, Pos: b.Pos, Value: partial.Optional(b.Pos, instance.why, items[i])}
		} else {
			fields[i] = partial.Field{Pos: b.Pos, Value: items[i]}.KeyedBy(instance.name)
		}
	}
	if argument == "count" {
		return partial.List(items, b.Pos)
	}
	return partial.Object(fields, b.Pos)
}
