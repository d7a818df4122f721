package admission

import (
	"slices"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// truth is an answer that may hang on an unknown value. "And" is min, and "or" is max.
type truth uint8

const (
	no truth = iota
	maybe
	yes
)

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

func (t truth) not() truth { return yes - t }

// matches reports whether a policy's matchConstraints, or a binding's matchResources, take a request.
func (c *Controller) matches(constraints *tree.Value, r *request) truth {
	if constraints.IsUnknown() || constraints.IsOpen() {
		return maybe
	}
	result := yes
	if rules := constraints.Get("resourceRules"); rules != nil {
		if result = c.matchesAny(rules, constraints, r); result == no {
			return no
		}
	}
	result = min(result, c.matchesAny(constraints.Get("excludeResourceRules"), constraints, r).not())
	if r.namespaceName != nil || r.kind.Is("", "Namespace") {
		result = min(result, selects(constraints.Get("namespaceSelector"), r.namespaceLabels()))
	}
	selected := selects(constraints.Get("objectSelector"), labelsOf(r.object))
	if r.old != nil {
		selected = max(selected, selects(constraints.Get("objectSelector"), labelsOf(r.old)))
	}
	return min(result, selected)
}

func (c *Controller) matchesAny(rules, constraints *tree.Value, r *request) truth {
	if rules.IsUnknown() {
		return maybe
	}
	result := no
	for _, rule := range rules.Items() {
		resource := r.resource()
		fits := min(
			lists(dig(rule, "resources"), resource, "*", "*/*", resource+"/*"),
			lists(dig(rule, "apiGroups"), r.kind.Group, "*"),
			lists(dig(rule, "operations"), r.operation(), "*"),
			matchesScope(rule.Get("scope"), r))
		if fits == no {
			continue
		}
		version := lists(dig(rule, "apiVersions"), r.version(), "*")
		if version == no && constraints.Get("matchPolicy").Text() != "Exact" && c.servesAny(rule.Get("apiVersions").Strings(), r.kind) {
			version = maybe // the server converts the object first, and we cannot
		}
		if names := rule.Get("resourceNames"); names != nil {
			fits = min(fits, hasValue(names, r.object.Dig("metadata", "name")))
		}
		result = max(result, min(fits, version))
	}
	return result
}

func (c *Controller) servesAny(versions []string, kind *kinds.Kind) bool {
	return slices.ContainsFunc(versions, func(version string) bool {
		_, err := c.options.Registry.Lookup(kinds.JoinAPIVersion(kind.Group, version), kind.Kind)
		return err == nil
	})
}

func matchesScope(scope *tree.Value, r *request) truth {
	switch {
	case scope.IsNull() || scope.Text() == "*":
		return yes
	case scope.IsUnknown() || r.kind.Scope == kinds.UnknownScope && r.namespaceName.IsUnknown():
		return maybe
	}
	return truthOf((scope.Text() == "Namespaced") == (r.namespaceName != nil))
}

// lists reports whether a list of texts has any of the wanted ones.
func lists(list *tree.Value, wanted ...string) truth {
	switch {
	case slices.ContainsFunc(list.Items(), func(item *tree.Value) bool { return !item.IsUnknown() && slices.Contains(wanted, item.Text()) }):
		return yes
	case list.HasUnknown():
		return maybe
	}
	return no
}

func hasValue(list, value *tree.Value) truth {
	switch {
	case value == nil:
		return no
	case value.IsUnknown():
		return maybe
	}
	return lists(list, value.Text())
}

// selects matches a label selector. An absent one takes everything.
func selects(selector, labels *tree.Value) truth {
	if selector.HasUnknown() {
		return maybe
	}
	result := yes
	for _, wanted := range selector.Get("matchLabels").Fields() {
		result = min(result, hasValue(tree.NewList([]*tree.Value{wanted.Value}, tree.Pos{}), dig(labels, wanted.Key)))
	}
	for _, requirement := range selector.Get("matchExpressions").Items() {
		label := dig(labels, requirement.Get("key").Text())
		exists := truthOf(label != nil)
		if label.IsUnknown() {
			exists = maybe
		}
		switch requirement.Get("operator").Text() {
		case "In":
			result = min(result, hasValue(requirement.Get("values"), label))
		case "NotIn":
			result = min(result, hasValue(requirement.Get("values"), label).not())
		case "Exists":
			result = min(result, exists)
		case "DoesNotExist":
			result = min(result, exists.not())
		default:
			return no // the server would not have stored this selector
		}
	}
	return result
}
