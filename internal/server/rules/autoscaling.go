package rules

import (
	"strings"

	"github.com/morphcheck/morphcheck/internal/server/features"
)

func autoscalingRules(t table) {
	t.add("autoscaling.v1.HorizontalPodAutoscaler autoscaling.v2.HorizontalPodAutoscaler", required("spec"))
	t.add("autoscaling.v1.HorizontalPodAutoscalerSpec autoscaling.v2.HorizontalPodAutoscalerSpec",
		required("scaleTargetRef"), required("maxReplicas", positive), whole(replicaRange), whole(scaleTargetGroup).from(scaleTargetGroups))
	t.add("autoscaling.v1.HorizontalPodAutoscalerSpec", optional("targetCPUUtilizationPercentage", positive))
	t.add("autoscaling.v1.CrossVersionObjectReference autoscaling.v2.CrossVersionObjectReference",
		required("kind", pathSegment), required("name", pathSegment), optional("apiVersion", groupVersion).from(scaleTargetGroups))

	t.add("autoscaling.v2.MetricSpec", required("type", oneOf("Resource", "ContainerResource", "Pods", "Object", "External")),
		whole(union("type", "Resource", "resource", "ContainerResource", "containerResource", "Pods", "pods", "Object", "object", "External", "external")))
	utilization := required("target", exactlyOne("averageUtilization", "averageValue"))
	t.add("autoscaling.v2.ResourceMetricSource", required("name"), utilization)
	t.add("autoscaling.v2.ContainerResourceMetricSource", required("name", containerResourceName), required("container", dnsLabel), utilization)
	t.add("autoscaling.v2.PodsMetricSource", required("metric"), required("target", with("averageValue")))
	t.add("autoscaling.v2.ObjectMetricSource", required("metric"), required("describedObject"),
		required("target", func(c cursor) { atLeastOneOf(c, "value", "averageValue") }))
	t.add("autoscaling.v2.ExternalMetricSource", required("metric"), required("target", exactlyOne("value", "averageValue")))
	t.add("autoscaling.v2.MetricIdentifier", required("name", pathSegment))
	t.add("autoscaling.v2.MetricTarget", required("type", oneOf("Utilization", "Value", "AverageValue")),
		optional("value", positiveAmount), optional("averageValue", positiveAmount), optional("averageUtilization", positive))
	t.add("autoscaling.v2.HPAScalingRules", optional("stabilizationWindowSeconds", between(0, 3600)),
		optional("selectPolicy", oneOf("Max", "Min", "Disabled")), optional("tolerance", nonNegativeAmount),
		whole(func(c cursor) {
			if policies := c.get("policies"); policies.exists() { // only an absent list takes the default
				policies.require("")
			}
		}))
	t.add("autoscaling.v2.HPAScalingPolicy", required("type", oneOf("Pods", "Percent")), required("value", positive),
		required("periodSeconds", between(1, 1800)))
}

func replicaRange(spec cursor) {
	if spec.enabled(features.HPAScaleToZero) {
		spec.may("minReplicas", nonNegative, func(c cursor) {
			wakes := c.int() > 0 || spec.root().get("metadata", "annotations", "autoscaling.alpha.kubernetes.io/metrics").exists()
			for _, metric := range spec.get("metrics").items() {
				wakes = wakes || metric.get("type").text() == "Object" || metric.get("type").text() == "External"
			}
			c.expect(wakes, `at least 1, unless there is a metric of type "Object" or "External"`)
		})
	} else {
		spec.may("minReplicas", positive)
	}
	if least, most := spec.get("minReplicas"), spec.get("maxReplicas"); most.int() < least.int() {
		most.must("at least minReplicas, " + least.show())
	}
}

func scaleTargetGroup(spec cursor) {
	target := spec.get("scaleTargetRef")
	if version := target.get("apiVersion"); target.get("kind").text() != "ReplicationController" {
		version.expect(strings.Index(version.text(), "/") > 0, `a group and version, such as "apps/v1"`)
	}
}
