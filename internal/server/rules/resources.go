package rules

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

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
	quantity := c.quantity()
	c.expect(quantity.Sign() >= 0, "at least 0")
	if name := c.name(); isExtended(name) && !strings.HasPrefix(name, "requests.") || isObjectCount(name) {
		c.expect(quantity.MilliValue()%1000 == 0, "a whole number")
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
			c.expect(c.quantity().Value()%page.Value() == 0, "a multiple of the page size")
		}
	}
}

func overhead(c cursor) {
	c.each(containerAmount)
	hugePagesAccompanied(c, c)
}

func containerResources(c cursor) {
	limits, requests := c.get("limits"), c.get("requests")
	limits.each(containerAmount)
	requests.each(containerAmount, func(request cursor) {
		switch limit := limits.get(request.name()); {
		case !limit.exists():
			if !canOvercommit(request.name()) {
				limit.missing("with a request for a resource that cannot be overcommitted")
			}
		case !canOvercommit(request.name()) && request.quantity().Cmp(limit.quantity()) != 0:
			request.must("equal to the limit, " + limit.show())
		case request.quantity().Cmp(limit.quantity()) > 0:
			request.must("at most the limit, " + limit.show())
		}
	})
	hugePagesAccompanied(limits, requests)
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

func podResources(c cursor) {
	c.get("claims").forbidEvenEmpty("for a whole pod")
	name := keys(func(key cursor) {
		if !strings.HasPrefix(key.text(), hugePages) {
			key.among("cpu", "memory")
		}
	})
	c.may("limits", name)
	c.may("requests", name)
	containerResources(c)
}

// podBudget checks that the containers fit in the resources of the whole pod.
func podBudget(spec cursor) {
	budget := spec.get("resources")
	if !budget.knownSet() {
		return
	}
	for _, name := range [...]string{"cpu", "memory"} {
		budget.try(func(budget cursor) {
			room := budget.get("requests", name)
			if !room.exists() && spec.isPod() { // it defaults to the containers' total, which the limit must hold
				room = budget.get("limits", name)
			}
			if room.exists() {
				room.expect(room.quantity().Cmp(amountOf{totalRequest(spec, name)}) >= 0, "at least what the containers request together")
			}
		})
	}
	spec.get("containers").each(func(c cursor) {
		c.get("resources", "limits").each(func(limit cursor) {
			if most := budget.get("limits", limit.name()); most.exists() && limit.quantity().Cmp(most.quantity()) > 0 {
				limit.must("at most the pod's limit, " + most.show())
			}
		})
	})
}

// totalRequest is the most that a pod's containers request at any one time.
func totalRequest(spec cursor, name string) resource.Quantity {
	requested := func(c cursor) resource.Quantity {
		request := c.get("resources", "requests", name)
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
