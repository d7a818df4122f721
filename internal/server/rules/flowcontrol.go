package rules

import (
	"math"
	"strings"

	"k8s.io/apiserver/pkg/apis/flowcontrol/bootstrap"

	"github.com/morphcheck/morphcheck/internal/server/stored"
)

func flowControlRules(t table) {
	const group = "flowcontrol.v1."
	t.add(group+"FlowSchema "+group+"PriorityLevelConfiguration", required("spec", mandatorySpec))
	t.add(group+"FlowSchemaSpec", required("priorityLevelConfiguration"), optional("matchingPrecedence", between(1, 10000), func(c cursor) {
		c.expect(c.int() > 1 || c.root().get("metadata", "name").text() == "exempt", `more than 1, which is kept for the schema "exempt"`)
	}))
	t.add(group+"PriorityLevelConfigurationReference", required("name", subdomain))
	t.add(group+"FlowDistinguisherMethod", required("type", oneOf("ByUser", "ByNamespace")))
	t.add(group+"PolicyRulesWithSubjects", required("subjects"), whole(func(c cursor) { atLeastOneOf(c, "resourceRules", "nonResourceRules") }))
	t.add(group+"Subject", required("kind", oneOf("ServiceAccount", "User", "Group")),
		whole(union("kind", "ServiceAccount", "serviceAccount", "User", "user", "Group", "group")))
	t.add(group+"UserSubject "+group+"GroupSubject", required("name"))
	t.add(group+"ServiceAccountSubject", required("name", orWildcard(subdomain)), required("namespace", dnsLabel))
	t.add(group+"ResourcePolicyRule "+group+"NonResourcePolicyRule", required("verbs", loneWildcard,
		each(oneOf("get", "list", "watch", "create", "update", "patch", "delete", "deletecollection", "proxy", "*"))))
	t.add(group+"ResourcePolicyRule", required("apiGroups", loneWildcard), required("resources", loneWildcard),
		optional("namespaces", loneWildcard, each(orWildcard(dnsLabel))), whole(func(c cursor) {
			if !c.get("clusterScope").isTrue() {
				c.get("namespaces").require("unless clusterScope is true")
			}
		}))
	t.add(group+"NonResourcePolicyRule", required("nonResourceURLs", loneWildcard, each(orWildcard(nonResourceURL))))

	t.add(group+"PriorityLevelConfigurationSpec", required("type", oneOf("Limited", "Exempt")), whole(priorityLevelType))
	t.add(group+"LimitedPriorityLevelConfiguration "+group+"ExemptPriorityLevelConfiguration",
		optional("nominalConcurrencyShares", nonNegative), optional("lendablePercent", between(0, 100)))
	t.add(group+"LimitedPriorityLevelConfiguration", required("limitResponse"), optional("borrowingLimitPercent", nonNegative))
	t.add(group+"LimitResponse", required("type", oneOf("Queue", "Reject")), whole(modesOf("LimitResponse")))
	t.add(group+"QueuingConfiguration", optional("queues", between(1, 10_000_000)), optional("handSize", positive),
		optional("queueLengthLimit", positive), whole(handSize))
}

func orWildcard(check check) check {
	return func(c cursor) {
		if c.text() != "*" {
			check(c)
		}
	}
}

func nonResourceURL(c cursor) {
	path := c.text()
	c.expect(strings.HasPrefix(path, "/") && !strings.Contains(path, " ") && !strings.Contains(path, "//") &&
		!strings.Contains(strings.TrimSuffix(path, "/*"), "*"), `a path such as "/healthz" or "/healthz/*"`)
}

func priorityLevelType(spec cursor) {
	kind := spec.get("type")
	kind.expect((kind.text() == "Exempt") == (spec.root().get("metadata", "name").text() == "exempt"),
		`"Exempt" for the level named "exempt", and "Limited" for any other`)
	if spec.get("type").text() == "Exempt" {
		spec.get("limited").forbid(`when type is "Exempt"`)
	} else {
		spec.need("limited")
		spec.get("exempt").forbid(`when type is "Limited"`)
	}
}

func handSize(c cursor) {
	// A hand is dealt from a hash of this many bits.
	const hashBits = 60
	hand := c.orDefault("handSize")
	size, queues := hand.int(), c.orDefault("queues").int()
	hand.expect(size <= queues, "at most the number of queues, "+c.orDefault("queues").show())
	hand.expect(math.Ceil(math.Log2(float64(queues))*float64(size)) <= hashBits, "at most 60 divided by log2(queues)")
}

// mandatorySpec checks the objects named "exempt" and "catch-all", which the server makes itself.
func mandatorySpec(spec cursor) {
	var fixed any
	switch spec.kind.Kind + " " + spec.root().get("metadata", "name").text() {
	case "FlowSchema exempt":
		fixed = bootstrap.MandatoryFlowSchemaExempt.Spec
	case "FlowSchema catch-all":
		fixed = bootstrap.MandatoryFlowSchemaCatchAll.Spec
	case "PriorityLevelConfiguration catch-all":
		fixed = bootstrap.MandatoryPriorityLevelConfigurationCatchAll.Spec
	default:
		return
	}
	wanted := spec
	spec.value, wanted.value = stored.Defaults(spec.value, spec.node), stored.Defaults(fromGoType(fixed), spec.node)
	if place, found := (change{spec, wanted}).firstDifference(nil); found {
		value, _ := place.shown()
		place.errorf("must be %s, since the server fixes the spec of this object", value)
	}
}
