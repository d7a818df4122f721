package rules

import (
	"strconv"

	"github.com/morphcheck/morphcheck/internal/server/features"
	"github.com/morphcheck/morphcheck/internal/tree"
)

func appsRules(t table) {
	t.add("apps.v1.Deployment apps.v1.ReplicaSet apps.v1.StatefulSet apps.v1.DaemonSet core.v1.ReplicationController", required("spec"))
	const scaled = "apps.v1.DeploymentSpec apps.v1.ReplicaSetSpec apps.v1.StatefulSetSpec"
	t.add(scaled+" core.v1.ReplicationControllerSpec", optional("replicas", nonNegative))
	t.add(scaled+" apps.v1.DaemonSetSpec core.v1.ReplicationControllerSpec",
		required("template", within("spec", runsForever)), optional("minReadySeconds", nonNegative))
	t.add(scaled+" apps.v1.DaemonSetSpec", required("selector", labelSelector, selectsSomething), whole(selectsTemplate))
	t.add("core.v1.ReplicationControllerSpec", whole(controllerSelector))

	t.add("apps.v1.DeploymentSpec", optional("revisionHistoryLimit", nonNegative), whole(progressDeadline))
	t.add("apps.v1.DeploymentStrategy", whole(func(c cursor) {
		if c.get("type").text() == "Recreate" {
			c.get("rollingUpdate").forbid(`when type is "Recreate"`)
		}
	}))
	t.add("apps.v1.RollingUpdateDeployment", optional("maxSurge", countOrPercent), optional("maxUnavailable", countOrPercent, upTo100Percent),
		whole(func(c cursor) {
			unavailable := c.get("maxUnavailable")
			unavailable.expect(!unavailable.isZero() || !c.get("maxSurge").isZero(), "more than 0 when maxSurge is 0")
		}))

	t.add("apps.v1.DaemonSet", whole(annotation("deprecated.daemonset.template.generation", func(c cursor) {
		_, err := strconv.ParseInt(c.text(), 10, 64)
		c.expect(err == nil, "an integer")
	})))
	t.add("apps.v1.DaemonSetSpec", optional("revisionHistoryLimit", nonNegative))
	t.add("apps.v1.DaemonSetUpdateStrategy", whole(daemonSetRollout))

	t.add("apps.v1.StatefulSetSpec", optional("serviceName", dnsLabel).from(statefulSetServiceName).onCreate(),
		optional("volumeClaimTemplates", each(func(c cursor) { c.get("metadata").need("name", dnsLabel) })).from(statefulSetTemplates).onCreate())
	t.add("apps.v1.StatefulSetOrdinals", optional("start", nonNegative))
	t.add("apps.v1.StatefulSetPersistentVolumeClaimRetentionPolicy",
		optional("whenDeleted", oneOf("Retain", "Delete")), optional("whenScaled", oneOf("Retain", "Delete")))
	t.add("apps.v1.StatefulSetUpdateStrategy", optional("type", statefulSetStrategy), whole(func(c cursor) {
		if kind := c.get("type"); kind.isSet() && kind.text() != "RollingUpdate" {
			c.get("rollingUpdate").forbid(`unless type is "RollingUpdate"`)
		}
	}))
	t.add("apps.v1.RollingUpdateStatefulSetStrategy", optional("partition", nonNegative),
		optional("maxUnavailable", countOrPercent, upTo100Percent, func(c cursor) { c.expect(!c.isZero(), "more than 0") }))

	t.add("apps.v1.ControllerRevision", required("data", func(c cursor) { c.expect(c.value.Kind() == tree.Object, "an object") }), optional("revision", nonNegative))
}

func statefulSetStrategy(c cursor) {
	if c.enabled(features.StatefulSetRecreateStrategy) {
		c.among("RollingUpdate", "OnDelete", "Recreate")
	} else {
		c.among("RollingUpdate", "OnDelete")
	}
}

func runsForever(spec cursor) {
	spec.may("restartPolicy", func(c cursor) { c.expect(c.text() == "Always", `"Always" in a workload that keeps its pods running`) })
	spec.get("activeDeadlineSeconds").forbid("in a workload that keeps its pods running")
}

func controllerSelector(spec cursor) {
	selector, podLabels := spec.get("selector"), spec.get("template", "metadata", "labels")
	if !podLabels.isSet() {
		selector.require("when the template has no labels")
	}
	matchLabels(spec.get("selector"), podLabels)
}

func progressDeadline(spec cursor) {
	deadline, ready := spec.get("progressDeadlineSeconds"), spec.get("minReadySeconds")
	if deadline.isSet() {
		deadline.expect(deadline.int() > ready.int(), "more than minReadySeconds")
	} else if fallback := spec.orDefault("progressDeadlineSeconds"); ready.int() >= fallback.int() {
		ready.must("less than progressDeadlineSeconds, which is " + fallback.show() + " by default")
	}
}

func daemonSetRollout(strategy cursor) {
	rollout := strategy.get("rollingUpdate")
	if strategy.get("type").text() == "OnDelete" || !rollout.isSet() {
		return
	}
	rollout.may("maxUnavailable", countOrPercent, upTo100Percent)
	rollout.may("maxSurge", countOrPercent, upTo100Percent)
	unavailable, surge := rollout.get("maxUnavailable"), rollout.get("maxSurge")
	if surge.isSet() && !surge.isZero() {
		unavailable.expect(unavailable.isZero(), "0 when maxSurge is not")
	} else {
		unavailable.expect(!unavailable.isZero(), "more than 0 when maxSurge is 0")
	}
}
