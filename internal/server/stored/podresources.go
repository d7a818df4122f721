package stored

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/morphcheck/morphcheck/internal/server/features"
	"github.com/morphcheck/morphcheck/internal/tree"
)

const hugePages = "hugepages-"

// podLevelResources fills in the resources of a whole Pod from those of its containers,
// which have their defaults already.
func podLevelResources(spec *goStruct, minor int) {
	budget := spec.Get("resources")
	switch {
	case budget.Get("limits").Len()+budget.Get("requests").Len() == 0 && !budget.HasUnknown() || budget.IsUnknown():
		return
	case budget.HasUnknown() || hasUnknownAmounts(spec.Value):
		open := goStruct{budget, spec.node.Field("resources")}
		open.fillEntries("limits", tree.NewUnknown(tree.Pos{}))
		open.fillEntries("requests", tree.NewUnknown(tree.Pos{}))
		spec.set("resources", open.Value)
		return
	}
	fromRequests := features.Gates{}.Enabled(features.PodLevelResourcesFixDefaulting, minor)
	spec.edit("resources", func(budget *goStruct) {
		budget.fillEntries("limits", totals(spec.Value, "limits", func(name string) bool {
			return strings.HasPrefix(name, hugePages) && budget.Dig("requests", name) == nil
		}))
		if fromRequests || budget.isSet("limits") {
			budget.fillEntries("requests", totals(spec.Value, "requests", func(name string) bool { return name == "cpu" || name == "memory" }))
			budget.fillEntries("requests", requestable(budget.Get("limits")))
		}
		if fromRequests {
			budget.fillEntries("limits", limitsOfRequests(spec.Value, budget.Get("requests")))
		}
	})
}

func hasUnknownAmounts(spec *tree.Value) bool {
	return spec.Get("containers").IsUnknown() || spec.Get("initContainers").IsUnknown() || slices.ContainsFunc(containersOf(spec), func(c *tree.Value) bool {
		return c.IsUnknown() || c.IsOpen() || c.Get("resources").HasUnknown() || c.Get("restartPolicy").IsUnknown()
	})
}

// requestable leaves out the resources that have a limit, but never a request.
func requestable(limits *tree.Value) *tree.Value { return limits.Without("swap", "pids") }

// limitsOfRequests gives a limit to each request for which all containers have one.
func limitsOfRequests(spec, requests *tree.Value) *tree.Value {
	limits := totals(spec, "limits", func(name string) bool {
		return requests.Get(name) != nil && !slices.ContainsFunc(containersOf(spec), func(c *tree.Value) bool { return c.Dig("resources", "limits", name) == nil })
	})
	return limits.MapFields(func(limit tree.Field) *tree.Value {
		total, _ := Quantity(limit.Value)
		if request, _ := Quantity(requests.Get(limit.Key)); request.Cmp(total) > 0 {
			return requests.Get(limit.Key).Unplaced()
		}
		return limit.Value
	})
}

func containersOf(spec *tree.Value) []*tree.Value {
	return slices.Concat(spec.Get("containers").Items(), spec.Get("initContainers").Items())
}

// totals returns the most of each wanted resource that the containers have at any one
// time, in their requests or limits. An init container runs beside the sidecars before it.
func totals(spec *tree.Value, list string, isWanted func(name string) bool) *tree.Value {
	type use struct{ running, peak resource.Quantity }
	uses, fields := map[string]*use{}, []tree.Field(nil)
	add := func(container *tree.Value, keepsRunning bool) {
		for _, entry := range container.Dig("resources", list).Fields() {
			if !isWanted(entry.Key) {
				continue
			}
			if uses[entry.Key] == nil {
				uses[entry.Key], fields = new(use), append(fields, tree.Field{Key: entry.Key})
			}
			u := uses[entry.Key]
			amount, _ := Quantity(roundedUp(entry.Value))
			if keepsRunning {
				u.running.Add(amount)
			} else if amount.Add(u.running); amount.Cmp(u.peak) > 0 {
				u.peak = amount
			}
		}
	}
	for _, container := range spec.Get("initContainers").Items() {
		add(container, container.Get("restartPolicy").Text() == "Always")
	}
	for _, container := range spec.Get("containers").Items() {
		add(container, true)
	}
	for i, field := range fields {
		most := uses[field.Key].running
		if peak := uses[field.Key].peak; peak.Cmp(most) > 0 {
			most = peak
		}
		fields[i].Value = text(most.String())
	}
	return tree.NewObject(fields, tree.Pos{})
}
