package rules

import (
	"strconv"
	"strings"

	"github.com/morphcheck/morphcheck/internal/server/features"
)

func schedulingRules(t table) {
	t.add("core.v1.NodeSelector", required("nodeSelectorTerms", each(requiredValues)))
	t.add("core.v1.NodeSelectorTerm",
		optional("matchExpressions", each(with("key", qualifiedName), operatorValues)),
		optional("matchFields", each(with("key", oneOf("metadata.name")), within("operator", oneOf("In", "NotIn")),
			with("values", maxItems(1), each(subdomain)))))
	t.add("core.v1.NodeSelectorRequirement", required("operator"))
	t.add("core.v1.PreferredSchedulingTerm core.v1.WeightedPodAffinityTerm", required("weight", between(1, 100)))
	t.add("core.v1.WeightedPodAffinityTerm", required("podAffinityTerm"))
	t.add("core.v1.PodAffinityTerm", required("topologyKey", qualifiedName), optional("labelSelector", labelSelector),
		optional("namespaceSelector", labelSelector), optional("namespaces", each(dnsLabel)),
		whole(labelKeys("matchLabelKeys")), whole(labelKeys("mismatchLabelKeys")), whole(matchOrMismatch), whole(keysBesideSelector))
	t.add("core.v1.TopologySpreadConstraint", required("maxSkew", positive), required("topologyKey"), required("whenUnsatisfiable"),
		optional("minDomains", positive), optional("labelSelector", labelSelector),
		whole(labelKeys("matchLabelKeys")), whole(keysBesideSelector),
		whole(func(c cursor) {
			if c.get("whenUnsatisfiable").text() != "DoNotSchedule" {
				c.get("minDomains").forbid(`unless whenUnsatisfiable is "DoNotSchedule"`)
			}
		}))
	t.add("core.v1.Toleration", optional("key", qualifiedName), optional("operator", tolerationOperator), whole(toleration))
}

// requiredValues checks the values of a term that a node must match. Those of a preference go unchecked.
func requiredValues(term cursor) {
	if term.since(nodeAffinityValues) {
		term.get("matchExpressions").each(func(requirement cursor) { requirement.get("values").each(waivable("node label values", labelValue)) })
	}
}

func labelKeys(field string) check {
	return func(term cursor) {
		term.may(field, func(list cursor) {
			list.each(qualifiedName)
			if !term.get("labelSelector").isSet() {
				list.forbid("without a labelSelector")
			}
		})
	}
}

func matchOrMismatch(term cursor) {
	term.may("mismatchLabelKeys", func(list cursor) {
		var mismatched textSet
		mismatched.collect(list)
		term.get("matchLabelKeys").each(func(key cursor) {
			key.expect(!mismatched.has(key.text()), "a key that is not in mismatchLabelKeys too")
		})
	})
}

// keysBesideSelector checks that no key is selected twice, once the server has
// added a Pod's own labels for matchLabelKeys to the selector.
func keysBesideSelector(term cursor) {
	list := term.get("matchLabelKeys")
	if !list.knownSet() {
		return
	}
	var selected, twice textSet
	for _, field := range term.get("labelSelector", "matchLabels").value.Fields() {
		selected.repeats(field.Key)
	}
	for _, requirement := range term.get("labelSelector", "matchExpressions").items() {
		if key := requirement.get("key").text(); selected.repeats(key) {
			twice.repeats(key)
		}
	}
	// Before 1.34 the server added nothing to a spread constraint, and refused any overlap.
	anyOverlap := term.node.Property("maxSkew") != nil && !term.enabled(features.MatchLabelKeysInPodTopologySpreadSelectorMerge)
	list.each(func(key cursor) {
		added := term.isPod() && term.isCreate() && term.root().get("metadata", "labels", key.text()).exists()
		overlaps := twice.has(key.text()) || anyOverlap && selected.has(key.text()) || !anyOverlap && added && selected.repeats(key.text())
		key.expect(!overlaps, "a key that is neither repeated nor in labelSelector too")
	})
}

func tolerationOperator(c cursor) {
	if c.enabled(features.TaintTolerationComparisonOperators) && c.kind.Kind != "RuntimeClass" {
		c.among("Equal", "Exists", "Lt", "Gt")
	} else {
		c.among("Equal", "Exists")
	}
}

func tolerationValue(c cursor) {
	switch value := c.get("value"); c.get("operator").text() {
	case "Exists":
		value.forbid(`when operator is "Exists"`)
	case "Lt", "Gt":
		n, err := strconv.ParseInt(value.text(), 10, 64)
		value.expect(err == nil && strconv.FormatInt(n, 10) == value.text(), `an integer when operator is "Lt" or "Gt"`)
	default:
		c.may("value", labelValue)
	}
}

func toleration(c cursor) {
	tolerationValue(c)
	if operator := c.get("operator"); operator.text() != "Exists" {
		operator.expect(c.get("key").isSet(), `"Exists" when there is no key`)
	}
	if effect := c.get("effect"); c.get("tolerationSeconds").isSet() {
		effect.expect(effect.text() == "NoExecute", `"NoExecute" when tolerationSeconds is set`)
	}
}

func tolerationIdentity(c cursor) string {
	return c.get("key").text() + " " + c.get("operator").text() + " " + c.get("value").text() + " " + c.get("effect").text()
}

// renamedNodeLabel returns the label that has taken the place of a beta one, or "".
func renamedNodeLabel(key string) string {
	switch key {
	case "beta.kubernetes.io/arch", "beta.kubernetes.io/os":
		return strings.TrimPrefix(key, "beta.")
	case "failure-domain.beta.kubernetes.io/region", "failure-domain.beta.kubernetes.io/zone":
		return "topology." + strings.TrimPrefix(key, "failure-domain.beta.")
	case "beta.kubernetes.io/instance-type":
		return "node.kubernetes.io/instance-type"
	}
	return ""
}
