package rules

import (
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/kinds/exclusive"
	"github.com/morphcheck/morphcheck/internal/tree"
)

func quotaRules(t table) {
	t.add("policy.v1.PodDisruptionBudgetSpec", optional("selector", labelSelector),
		optional("minAvailable", countOrPercent, upTo100Percent), optional("maxUnavailable", countOrPercent, upTo100Percent),
		whole(atMostOne(exclusive.Fields("PodDisruptionBudgetSpec")...)))

	t.add("core.v1.ResourceQuotaSpec", optional("hard", each(func(c cursor) { quotaName(c.key()) }, amount)),
		whole(func(spec cursor) { quotaScopes(spec, spec.get("scopes")) }),
		whole(func(spec cursor) { quotaScopes(spec, spec.get("scopeSelector", "matchExpressions"), "scopeName") }))
	t.add("core.v1.ScopedResourceSelectorRequirement", required("scopeName"), required("operator"), whole(func(c cursor) {
		if scope, operator := c.get("scopeName").text(), c.get("operator"); scope != "PriorityClass" && scope != "VolumeAttributesClass" {
			operator.expect(operator.text() == "Exists", `"Exists" for this scope`)
		}
	}, operatorValues))

	t.add("core.v1.LimitRangeSpec", optional("limits", unique("type")))
	t.add("core.v1.LimitRangeItem", required("type", qualifiedName, func(c cursor) {
		if !strings.Contains(c.text(), "/") {
			c.among("Container", "Pod", "PersistentVolumeClaim")
		}
	}), whole(limitNames, limitType, limitOrder))
}

func isObjectCount(name string) bool {
	switch name {
	case "pods", "services", "services.nodeports", "services.loadbalancers", "configmaps", "secrets",
		"persistentvolumeclaims", "replicationcontrollers", "resourcequotas":
		return true
	}
	return false
}

func isComputeQuota(name string) bool {
	return slices.Contains([]string{"cpu", "memory", "requests.cpu", "requests.memory", "limits.cpu", "limits.memory"}, name)
}

func isStandardQuota(name string) bool {
	return isObjectCount(name) || isComputeQuota(name) || strings.HasPrefix(strings.TrimPrefix(name, "requests."), hugePages) ||
		slices.Contains([]string{"requests.storage", "ephemeral-storage", "requests.ephemeral-storage", "limits.ephemeral-storage"}, name)
}

func quotaName(key cursor) {
	if !isQualifiedName(key.text()) {
		qualifiedName(key)
	} else if !strings.Contains(key.text(), "/") && !isStandardQuota(key.text()) {
		key.must(`a resource that has a quota, such as "pods" or "requests.cpu", or a name with a prefix such as "count/jobs.batch"`)
	}
}

func quotaScopes(spec, list cursor, field ...string) {
	var scopes textSet
	for _, item := range list.items() {
		scope := item.get(field...)
		name := scope.text()
		if scopes.repeats(name) {
			continue
		}
		if opposite, negated := strings.CutPrefix(name, "Not"); negated && scopes.has(opposite) || scopes.has("Not"+name) {
			scope.errorf("is %s, which contradicts an earlier scope", scope.show())
		}
		for _, hard := range spec.get("hard").value.Fields() {
			if !scope.readUnknown && isStandardQuota(hard.Key) && !inScope(name, hard.Key) {
				scope.errorf("is %s, which cannot limit %s", scope.show(), tree.Quote(hard.Key))
			}
		}
	}
}

func inScope(scope, resource string) bool {
	switch scope {
	case "BestEffort":
		return resource == "pods"
	case "VolumeAttributesClass":
		return resource == "persistentvolumeclaims" || resource == "requests.storage"
	}
	return resource == "pods" || isComputeQuota(resource)
}

func limitNames(item cursor) {
	kind := item.get("type").text()
	for _, field := range [...]string{"min", "defaultRequest", "default", "max", "maxLimitRequestRatio"} {
		item.get(field).each(func(c cursor) {
			if kind == "Container" || kind == "Pod" {
				containerResourceName(c.key())
			} else if c.name() != "storage" {
				quotaName(c.key())
			}
		})
	}
}

func limitType(item cursor) {
	switch item.get("type").text() {
	case "Pod":
		item.get("default").forbid(`when type is "Pod"`)
		item.get("defaultRequest").forbid(`when type is "Pod"`)
	case "PersistentVolumeClaim":
		if !item.get("min", "storage").exists() && !item.get("max", "storage").exists() {
			item.errorf(`needs min.storage or max.storage when type is "PersistentVolumeClaim"`)
		}
	}
}

func limitOrder(item cursor) {
	rising := [...]string{"min", "defaultRequest", "default", "max"}
	for i, field := range rising {
		item.get(field).each(func(low cursor) {
			for _, above := range rising[i+1:] {
				if high := item.get(above, low.name()); high.exists() && low.quantity().Cmp(high.quantity()) > 0 {
					low.must("at most the " + above + ", " + high.show())
				}
			}
		})
	}
	item.get("maxLimitRequestRatio").each(func(c cursor) {
		ratio := c.quantity().float()
		c.expect(ratio >= 1, "at least 1")
		if low, high := item.get("min", c.name()), item.get("max", c.name()); low.exists() && high.exists() {
			const rounding = 1 + 1e-9
			c.expect(!(ratio > rounding*high.quantity().float()/low.quantity().float()), "at most max divided by min")
		}
	})
	item.get("defaultRequest").each(func(request cursor) {
		limit := item.get("default", request.name())
		if !limit.exists() && item.get("type").text() == "Container" {
			limit = item.get("max", request.name())
		}
		if !canOvercommit(request.name()) && limit.exists() && request.quantity().Cmp(limit.quantity()) != 0 {
			request.must("equal to the default limit, " + limit.show())
		}
	})
}
