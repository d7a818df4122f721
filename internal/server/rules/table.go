package rules

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/features"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// check judges the value at a cursor.
type check func(cursor)

// rule is one row of the table. Without a field, it is about the whole object.
type rule struct {
	field    string
	required bool
	checks   []check
	// holds is nil if the rule always does. While it does not, the server
	// ignores the field, with all that is in it.
	holds func(*run) bool
}

// required is a field that must be set, and pass the checks.
func required(field string, checks ...check) rule {
	return rule{field: field, required: true, checks: checks}
}

// optional is a field that must pass the checks if it is set.
func optional(field string, checks ...check) rule { return rule{field: field, checks: checks} }

// whole is a rule across fields. Those go last, and so read a wrong field as unknown.
func whole(checks ...check) rule { return rule{checks: checks} }

// from holds a rule back until release 1.minor.
func (r rule) from(minor int) rule { return r.when(func(r *run) bool { return r.since(minor) }) }

// onCreate leaves a rule out of updates.
func (r rule) onCreate() rule { return r.when((*run).isCreate) }

// gated holds a rule back while a feature gate is off.
func (r rule) gated(gate features.Gate) rule {
	return r.when(func(r *run) bool { return r.enabled(gate) })
}

// changed is true for a create, and for an update that changes the field under the keys.
func changed(keys ...string) func(*run) bool { return func(r *run) bool { return r.changes(keys...) } }

func (r rule) when(holds func(*run) bool) rule {
	if earlier := r.holds; earlier != nil {
		r.holds = func(r *run) bool { return earlier(r) && holds(r) }
	} else {
		r.holds = holds
	}
	return r
}

func (r *rule) apply(c cursor) {
	switch {
	case r.holds != nil && !r.holds(c.run):
	case r.field == "":
		c.try(r.checks...)
	case r.required:
		c.need(r.field, r.checks...)
	default:
		c.may(r.field, r.checks...)
	}
}

func (c cursor) applyAll(rules []rule) {
	for i := range rules {
		rules[i].apply(c)
	}
}

// table holds the rules of each definition.
type table map[string][]rule

// add appends rules to definitions that are named like "core.v1.Container",
// with spaces between them.
func (t table) add(definitions string, rules ...rule) {
	for name := range definitionNames(definitions) {
		t[name] = append(t[name], rules...)
	}
}

const apiPrefix = "io.k8s.api."

func definitionNames(definitions string) iter.Seq[string] {
	names := strings.Fields(definitions)
	for i, name := range names {
		if !strings.HasPrefix(name, "io.k8s.") {
			names[i] = apiPrefix + name
		}
	}
	return slices.Values(names)
}

// anyKind is the key of the update rules and warnings that hold for every kind, custom ones included.
const anyKind = "io.k8s.any"

type tables struct {
	rules, warnings table
	updates         updateTable
}

var allTables = sync.OnceValue(func() *tables {
	t := &tables{table{}, table{}, updateTable{}}
	for _, add := range []func(table){
		podRules, containerRules, environmentRules, resourceRules, securityRules, schedulingRules, volumeRules,
		volumeDriverRules, storageRules, appsRules, batchRules, serviceRules, endpointRules, networkingRules, configRules,
		rbacRules, autoscalingRules, quotaRules, webhookRules, admissionPolicyRules, flowControlRules, clusterRules,
		nodeRules, eventRules, certificateRules, deviceClaimRules, deviceSliceRules, podGroupRules, isolationRules,
	} {
		add(t.rules)
	}
	for _, add := range []func(table){metadataWarnings, workloadWarnings, podWarnings, networkWarnings, storageWarnings, clusterWarnings} {
		add(t.warnings)
	}
	for _, add := range []func(updateTable){clusterUpdates, podUpdates, workloadUpdates, podGroupUpdates, networkUpdates, storageUpdates} {
		add(t.updates)
	}
	return t
})

// walk applies the table, innermost values first.
func (c cursor) walk() {
	switch {
	case c.node == nil || c.unknown:
	case c.node.Shape == kinds.List:
		if item := c.node.Items; item != nil && (len(item.Properties) > 0 || len(item.Enum) > 0) {
			c.each(cursor.walk)
		}
	case len(c.node.Properties) > 0 && c.value.IsNull():
		c.nullItem()
	case len(c.node.Properties) > 0:
		c.walkObject()
	case len(c.node.Enum) > 0:
		c.enum()
	}
}

func (c cursor) walkObject() {
	if c.isDroppedVolume() || c.node.Definition == podSpecDefinition && !c.checksPodSpec() {
		return
	}
	c.value = c.withoutDroppedMounts()
	var rules []rule
	if c.kind.Builtin { // another server may embed the same definitions and judge them otherwise
		rules = c.tables.rules[c.node.Definition]
	}
	length := len(c.trail)
	for _, field := range c.value.Fields() {
		if field.Key == "status" && c.node.Property("metadata") != nil || field.Key == "metadata" && c.place == 0 {
			continue
		}
		if child := c.field(field.Key, field.Value); child.wantsWalk(rules) {
			child.try(cursor.walk)
		}
		c.trail = c.trail[:length]
	}
	c.applyAll(rules)
}

// nullItem reports a null in a list once, where an empty object would not do.
func (c cursor) nullItem() {
	trial, scratch := c, *c.run
	scratch.collector, scratch.reported, scratch.reportedSteps = findings.New(c.resource), nil, nil
	trial.run = &scratch
	if trial.walkObject(); scratch.collector.Len() > 0 {
		notNull(c)
	}
}

// wantsWalk reports whether a field has more to it than its holder's rules. A
// field's own checks take the place of the schema's enum.
func (c cursor) wantsWalk(rules []rule) bool {
	if c.node == nil || !c.node.GoTyped || !c.knownSet() {
		return false
	}
	isEnum := len(c.node.Enum) > 0
	if kind := c.value.Kind(); !isEnum && kind != tree.Object && kind != tree.List {
		return false
	}
	name := c.name()
	for i := range rules {
		if r := &rules[i]; r.field == name {
			return (r.holds == nil || r.holds(c.run)) && (!isEnum || len(r.checks) == 0)
		}
	}
	return true
}

func (c cursor) enum() {
	text := c.text()
	if slices.ContainsFunc(c.node.Enum, func(choice *tree.Value) bool { return choice.Text() == text }) {
		return
	}
	c.among(tree.NewList(c.node.Enum, tree.Pos{}).Strings()...)
}
