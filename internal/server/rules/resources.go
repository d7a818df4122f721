package rules

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/morphcheck/morphcheck/internal/server/features"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
)

const hugePages = "hugepages-"

func resourceRules(t table) {
	t.add("core.v1.ResourceRequirements", optional("claims", uniqueClaims))
	t.add("core.v1.ResourceClaim", required("name"), optional("request", dnsLabel))
	t.add("node.v1.Overhead", optional("podFixed", overhead))
}

// isExtended reports whether a resource is none of Kubernetes' own.
func isExtended(name string) bool {
	return strings.Contains(name, "/") && !strings.Contains(name, "kubernetes.io/")
}

func canOvercommit(name string) bool { return !isExtended(name) && !strings.HasPrefix(name, hugePages) }

// resourceName checks a name that has a prefix, is of huge pages, or is one of the standard ones.
func resourceName(c cursor, standard ...string) {
	switch name := c.text(); {
	case slices.Contains(standard, name):
	case strings.Contains(name, "/") || strings.HasPrefix(name, hugePages):
		qualifiedName(c)
	default:
		c.must(either(standard) + `, a size of huge pages, or a name with a prefix such as "example.com/gpu"`).
			Suggest(suggest.Closest(name, slices.Values(standard)))
	}
}

func containerResourceName(c cursor) {
	resourceName(c, "cpu", "memory", "ephemeral-storage")
	if name := c.text(); isExtended(name) && isQualifiedName(name) {
		c.expect(!strings.HasPrefix(name, "requests.") && isQualifiedName("requests."+name), `a name that a quota can put "requests." before`)
	}
}

// amount checks an entry of a list of resources.
func amount(c cursor) {
	nonNegativeAmount(c)
	if name := c.name(); isExtended(name) && isQualifiedName(name) && !strings.HasPrefix(name, "requests.") || isObjectCount(name) {
		c.expect(c.isWholeAmount(), "a whole number")
	}
}

func containerAmount(c cursor) {
	containerResourceName(c.key())
	amount(c)
	if size, found := strings.CutPrefix(c.name(), hugePages); found {
		page, parses := stored.Quantity(tree.NewString(size, tree.Pos{}))
		if !parses || page.Sign() <= 0 || page.MilliValue()%1000 != 0 || page.Value() == 0 {
			c.key().must(`"hugepages-" and a page size, such as "hugepages-2Mi"`)
		} else {
			c.waivable("huge pages", func(c cursor) { c.expect(c.quantity().Value()%page.Value() == 0, "a multiple of the page size") })
		}
	}
}

func overhead(c cursor) {
	c.each(containerAmount)
	hugePagesAccompanied(c, c)
}

func containerResources(c cursor) {
	amounts(c, cursor{})
	hugePagesAccompanied(c.get("limits"), c.get("requests"))
}

func isSwapLimit(limit cursor) bool {
	return limit.name() == "swap" && limit.enabled(features.WorkloadControlledSwap)
}

func isProcessLimit(limit cursor) bool {
	return limit.name() == "pids" && limit.enabled(features.PerPodPIDLimit)
}

// amounts takes the pod's spec for the resources of a whole pod, and the zero cursor for a container's.
func amounts(c, spec cursor) {
	limits, requests := c.get("limits"), c.get("requests")
	limits.each(func(limit cursor) {
		switch {
		case isSwapLimit(limit):
			amount(limit)
		case isProcessLimit(limit) && spec.run != nil:
			count := limit.quantity().Value()
			limit.expect(count >= 128 && count <= 16384 && limit.isWholeAmount(), "a whole number between 128 and 16384")
		default:
			containerAmount(limit)
		}
	})
	requests.each(containerAmount, func(request cursor) {
		switch limit := limits.get(request.name()); {
		case !limit.exists():
			if !canOvercommit(request.name()) && (spec.run == nil || !getsLimit(spec, request.name())) {
				limit.missing("with a request for a resource that cannot be overcommitted")
			}
		case !canOvercommit(request.name()) && request.quantity().Cmp(limit.quantity()) != 0:
			request.must("equal to the limit, " + limit.show())
		case request.quantity().Cmp(limit.quantity()) > 0:
			request.must("at most the limit, " + limit.show())
		}
	})
}

// getsLimit reports whether the server gives a whole Pod a limit beside its request.
func getsLimit(spec cursor, name string) bool {
	if !spec.isPod() || !spec.enabled(features.PodLevelResourcesFixDefaulting) {
		return false
	}
	for _, list := range [...]string{"containers", "initContainers"} {
		for _, container := range spec.get(list).items() {
			if !container.get("resources", "limits", name).exists() {
				return false
			}
		}
	}
	return true
}

func hugePagesAccompanied(limits, requests cursor) {
	i := slices.IndexFunc(limits.value.Fields(), func(field tree.Field) bool { return strings.HasPrefix(field.Key, hugePages) })
	if i >= 0 && !limits.get("cpu").exists() && !limits.get("memory").exists() && !requests.get("cpu").exists() && !requests.get("memory").exists() {
		limits.get(limits.value.Fields()[i].Key).errorf("huge pages need an amount of cpu or memory beside them")
	}
}

func uniqueClaims(list cursor) {
	var whole, inPart, requests textSet
	for _, claim := range list.items() {
		name, request := claim.get("name").text(), claim.get("request").text()
		repeated := whole.has(name)
		if request == "" {
			repeated = whole.repeats(name) || inPart.has(name)
		} else {
			inPart.repeats(name)
			repeated = repeated || requests.repeats(name+"/"+request)
		}
		if repeated {
			claim.errorf("names a claim or request that an earlier item covers")
		}
	}
}

func usedClaims(spec cursor) {
	var claims textSet
	claims.collect(spec.get("resourceClaims"), "name")
	eachContainer(spec, func(c cursor) {
		c.get("resources", "claims").each(func(claim cursor) { claims.refer(claim.get("name"), "the name of one of the pod's resourceClaims") })
	})
}

func podResources(spec cursor) {
	c := spec.get("resources")
	if !c.knownSet() {
		return
	}
	c.get("claims").forbidEvenEmpty("for a whole pod")
	name := keys(func(key cursor) {
		if !strings.HasPrefix(key.text(), hugePages) && !isSwapLimit(key) && !isProcessLimit(key) {
			key.among("cpu", "memory")
		}
	})
	c.may("limits", name)
	c.may("requests", name)
	amounts(c, spec)
}

// podBudget checks that the containers fit in the resources of the whole pod.
func podBudget(spec cursor) {
	budget := spec.get("resources")
	if !budget.knownSet() {
		return
	}
	limits, requests := budget.get("limits"), budget.get("requests")
	holdsTotal := func(room cursor, list string) {
		room.expect(room.quantity().Cmp(amountOf{total(spec, list, room.name())}) >= 0, "at least the sum of the containers' "+list)
	}
	requests.each(func(request cursor) { holdsTotal(request, "requests") })
	limits.each(func(limit cursor) {
		if strings.HasPrefix(limit.name(), hugePages) {
			holdsTotal(limit, "limits")
		} else if spec.isPod() && !requests.get(limit.name()).exists() { // the request defaults to the containers' total
			holdsTotal(limit, "requests")
		}
	})
	spec.try(func(spec cursor) {
		if cpu, memory := total(spec, "requests", "cpu"), total(spec, "requests", "memory"); !spec.isPod() || cpu.IsZero() && memory.IsZero() {
			hugePagesAccompanied(limits, requests)
		}
	})
	withinLimits := func(c cursor) {
		c.get("resources", "limits").each(func(limit cursor) {
			if most := limits.get(limit.name()); most.exists() && limit.quantity().Cmp(most.quantity()) > 0 {
				limit.must("at most the pod's limit, " + most.show())
			}
		})
	}
	spec.get("containers").each(withinLimits)
	if spec.enabled(features.PodLevelResourcesFixInitContainerLimits) {
		spec.get("initContainers").each(waivable("limits of init containers", withinLimits))
	}
}

// total is the most of a resource that a pod's containers have at any one time, in their requests or limits.
func total(spec cursor, list, name string) resource.Quantity {
	requested := func(c cursor) resource.Quantity {
		request := c.get("resources", list, name)
		if !request.exists() && spec.isPod() {
			request = c.get("resources", "limits", name)
		}
		return request.quantity().Quantity
	}
	var running, peak resource.Quantity
	for _, c := range spec.get("initContainers").items() {
		now := requested(c)
		now.Add(running)
		if c.get("restartPolicy").text() == "Always" {
			running = now.DeepCopy()
		}
		if now.Cmp(peak) > 0 {
			peak = now
		}
	}
	for _, c := range spec.get("containers").items() {
		running.Add(requested(c))
	}
	if peak.Cmp(running) > 0 {
		return peak
	}
	return running
}
