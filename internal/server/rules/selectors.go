package rules

import "github.com/morphcheck/morphcheck/internal/tree"

// labelSelector is not in the table, since the server leaves some selectors unchecked.
func labelSelector(c cursor) {
	c.may("matchLabels", labels)
	c.get("matchExpressions").each(notNull, func(requirement cursor) {
		requirement.need("key", qualifiedName)
		requirement.need("operator", func(c cursor) { c.among("In", "NotIn", "Exists", "DoesNotExist") })
		requirement.get("values").each(func(c cursor) { c.waivable("selector values", labelValue) })
		operatorValues(requirement)
	})
}

// operatorValues checks that a requirement has as many values as its operator takes.
func operatorValues(requirement cursor) {
	switch values := requirement.get("values"); requirement.get("operator").text() {
	case "In", "NotIn":
		values.require(`when operator is "In" or "NotIn"`)
	case "Exists", "DoesNotExist":
		values.forbid(`when operator is "Exists" or "DoesNotExist"`)
	case "Gt", "Lt":
		if values.len() != 1 {
			values.errorf(`must have exactly one item when operator is "Gt" or "Lt"`)
		}
	}
}

func selectsSomething(selector cursor) {
	if selector.get("matchLabels").len()+selector.get("matchExpressions").len() == 0 {
		selector.errorf("is empty, but must have matchLabels or matchExpressions")
	}
}

// selectsTemplate checks that a workload's selector matches the pods that it makes.
func selectsTemplate(spec cursor) {
	podLabels := spec.get("template", "metadata", "labels")
	matchLabels(spec.get("selector", "matchLabels"), podLabels)
	spec.get("selector", "matchExpressions").each(func(requirement cursor) {
		key := requirement.get("key")
		if label := podLabels.get(key.text()); !meets(requirement, label.exists(), label.text()) {
			podLabels.errorf("does not meet the selector's expression on %s", key.show())
		}
	})
}

func matchLabels(selector, podLabels cursor) {
	selector.each(func(wanted cursor) {
		if label := podLabels.get(wanted.name()); !label.exists() {
			podLabels.errorf("lacks the label %s, which the selector asks for", tree.Quote(wanted.name()))
		} else if label.text() != wanted.text() {
			podLabels.errorf("has %s for %s, but the selector asks for %s", label.show(), tree.Quote(wanted.name()), wanted.show())
		}
	})
}

// meets reports whether a label, which may be absent, meets a selector's requirement.
func meets(requirement cursor, present bool, value string) bool {
	switch requirement.get("operator").text() {
	case "In":
		return requirement.get("values").has(value) && present
	case "NotIn":
		return !requirement.get("values").has(value) || !present
	case "Exists":
		return present
	default:
		return !present
	}
}
