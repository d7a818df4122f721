package rules

import (
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

func nodeRules(t table) {
	t.add("core.v1.Node",
		whole(annotation("scheduler.alpha.kubernetes.io/taints", func(c cursor) {
			c.holdsJSON(new([]corev1.Taint), c.kind.Root.Field("spec").Field("taints"), cursor.walk, distinctTaints)
		})),
		whole(annotation("scheduler.alpha.kubernetes.io/preferAvoidPods", avoidedPods)),
		// A new Node keeps its status, since that is how a kubelet registers.
		optional("status", within("capacity", each(amount)), within("allocatable", each(amount))).onCreate(),
		optional("status", within("declaredFeatures", each(maxLength(253), featureName), sortedFeatures)).onCreate())
	t.add("core.v1.NodePodPreemptionPolicy", optional("disableResizePreemption", maxItems(20), each(qualifiedName), unique()))
	t.add("core.v1.NodeSpec", optional("taints", distinctTaints),
		whole(func(spec cursor) { eachPodRange(spec, cidr) }, func(spec cursor) {
			if ranges := spec.get("podCIDRs"); ranges.len() > 1 && !overridesPodRanges(spec) {
				onePerFamily(ranges)
			}
		}))
	t.add("core.v1.Taint", required("key", qualifiedName), optional("value", labelValue), required("effect"))

	t.add("storage.v1.CSINodeSpec", optional("drivers", unique("name")), optional("driverRegistrations", unique("name")), whole(registeredNodeIDs))
	t.add("storage.v1.CSINodeDriverRegistration", required("name", csiDriverName), required("nodeID", maxLength(256)))
	t.add("storage.v1.CSINodeDriver", required("name", csiDriverName), required("nodeID", maxLength(256)),
		optional("topologyKeys", each(qualifiedName), unique()), optional("allocatable", within("count", nonNegative)))
}

func featureName(c cursor) {
	const expected = `a name such as "MyFeature" or "MyFeature/detail", of letters and digits`
	c.expect(c.text() != "" && !isLower(c.text()[0]), expected)
	for part := range strings.SplitSeq(c.text(), "/") {
		c.expect(part != "" && part[0] > '9' && !strings.ContainsFunc(part, func(r rune) bool { return r > 'z' || !isAlphanumeric(byte(r)) }), expected)
	}
}

func sortedFeatures(list cursor) {
	for i, feature := range list.items() {
		feature.expect(i == 0 || feature.text() > list.item(i-1).text(), "later in the alphabet than the item before it")
	}
}

func registeredNodeIDs(spec cursor) {
	if !spec.get("driverRegistrations").knownSet() {
		return
	}
	ids := map[string]string{}
	for _, driver := range spec.get("drivers").items() {
		ids[driver.get("name").text()] = driver.get("nodeID").text()
	}
	spec.get("driverRegistrations").each(func(registration cursor) {
		id := registration.get("nodeID")
		wanted, isListed := ids[registration.get("name").text()]
		id.expect(!isListed || id.text() == wanted, "the nodeID that this driver has in drivers")
	})
}

func distinctTaints(list cursor) {
	uniqueBy("key and effect", func(c cursor) string { return c.get("key").text() + ":" + c.get("effect").text() })(list)
}

// overridesPodRanges reports whether the server takes podCIDR in place of podCIDRs.
func overridesPodRanges(spec cursor) bool {
	first := spec.get("podCIDR")
	return first.isSet() && first.text() != spec.get("podCIDRs").item(0).text()
}

func eachPodRange(spec cursor, check check) {
	if overridesPodRanges(spec) {
		spec.may("podCIDR", check)
	} else {
		spec.get("podCIDRs").each(check)
	}
}

func onePerFamily(ranges cursor) {
	one, other := ranges.item(0).network(), ranges.item(1).network()
	if ranges.len() > 2 || one != nil && other != nil && (one.IP.To4() == nil) == (other.IP.To4() == nil) {
		ranges.errorf("must have one range, or one of each IP family")
	}
}

func avoidedPods(c cursor) {
	var avoided corev1.AvoidPods
	valid := c.text() == "" || json.Unmarshal([]byte(c.text()), &avoided) == nil
	c.expect(valid && !slices.ContainsFunc(avoided.PreferAvoidPods, func(entry corev1.PreferAvoidPodsEntry) bool {
		owner := entry.PodSignature.PodController
		return owner == nil || owner.Controller == nil || !*owner.Controller
	}), "JSON in which each podSignature has a podController with controller set to true")
}
