package rules

const rbacGroup = "rbac.authorization.k8s.io"

func rbacRules(t table) {
	t.add("rbac.v1.PolicyRule", required("verbs"), whole(policyRule))
	t.add("rbac.v1.AggregationRule", required("clusterRoleSelectors", each(labelSelector)))
	t.add("rbac.v1.RoleBinding", required("roleRef", with("kind", oneOf("Role", "ClusterRole"))))
	t.add("rbac.v1.ClusterRoleBinding", required("roleRef", with("kind", oneOf("ClusterRole"))))
	t.add("rbac.v1.RoleRef", optional("apiGroup", oneOf(rbacGroup)), required("name", pathSegment))
	t.add("rbac.v1.Subject", required("kind", oneOf("ServiceAccount", "User", "Group")), required("name"), whole(subject))
}

func policyRule(rule cursor) {
	urls := rule.get("nonResourceURLs")
	switch {
	case !urls.isSet():
		rule.get("apiGroups").require(`in a rule for resources; the core group is ""`)
		rule.need("resources")
	case rule.kind.Kind == "Role":
		urls.forbid("in a Role: only a ClusterRole can grant them")
	case rule.get("apiGroups").isSet() || rule.get("resources").isSet() || rule.get("resourceNames").isSet():
		urls.forbid("in a rule for resources: give them a rule of their own")
	}
}

func subject(c cursor) {
	if c.get("kind").text() != "ServiceAccount" {
		c.may("apiGroup", func(group cursor) { group.among(rbacGroup) })
		return
	}
	c.may("name", subdomain)
	c.get("apiGroup").forbid("for a ServiceAccount")
	if c.kind.Kind == "ClusterRoleBinding" {
		c.get("namespace").require("for a ServiceAccount in a ClusterRoleBinding")
	}
}
