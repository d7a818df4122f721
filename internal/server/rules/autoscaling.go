package rules

import (
	"encoding/json"
	"strings"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"github.com/morphcheck/morphcheck/internal/server/features"
)

const metricsAnnotation = "autoscaling.alpha.kubernetes.io/metrics"

func autoscalingRules(t table) {
	t.add("autoscaling.v1.HorizontalPodAutoscaler autoscaling.v2.HorizontalPodAutoscaler", required("spec"))
	t.add("autoscaling.v1.HorizontalPodAutoscalerSpec autoscaling.v2.HorizontalPodAutoscalerSpec",
		required("scaleTargetRef"), required("maxReplicas", positive), whole(replicaRange),
		whole(scaleTargetGroup).from(scaleTargetGroups).when(func(r *run) bool {
			return r.changes("spec", "scaleTargetRef", "apiVersion") || r.changes("spec", "scaleTargetRef", "kind")
		}))
	t.add("autoscaling.v1.HorizontalPodAutoscaler", whole(annotation(metricsAnnotation, annotatedMetrics)),
		whole(annotation("autoscaling.alpha.kubernetes.io/behavior", annotatedBehavior)))
	t.add("autoscaling.v1.HorizontalPodAutoscalerSpec", optional("targetCPUUtilizationPercentage", positive))
	t.add("autoscaling.v1.CrossVersionObjectReference autoscaling.v2.CrossVersionObjectReference",
		required("kind", pathSegment), required("name", pathSegment), optional("apiVersion", unlessStored(groupVersion)).from(scaleTargetGroups))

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
			// Only an absent list takes the default, which the object of an update has already.
			if policies := c.get("policies"); policies.exists() || !c.isCreate() {
				policies.require("")
			}
		}))
	t.add("autoscaling.v2.HPAScalingPolicy", required("type", oneOf("Pods", "Percent")), required("value", positive),
		required("periodSeconds", between(1, 1800)))
}

func replicaRange(spec cursor) {
	if was := spec.rootChange().was.get("spec", "minReplicas"); spec.enabled(features.HPAScaleToZero) || was.isZero() {
		spec.may("minReplicas", nonNegative, func(c cursor) {
			wakes := c.int() > 0 || spec.root().get("metadata", "annotations", metricsAnnotation).exists()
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

// annotatedMetrics checks the metrics for which version 1 has no field. The server ignores what is not JSON.
func annotatedMetrics(c cursor) {
	var metrics []autoscalingv1.MetricSpec
	if json.Unmarshal([]byte(c.text()), &metrics) != nil {
		return
	}
	c.holdsValid(metrics, nil, each(rulesOf("autoscaling.v2.MetricSpec"), func(metric cursor) {
		utilization := exactlyOne("targetAverageUtilization", "targetAverageValue")
		metric.may("resource", with("name"), utilization)
		metric.may("containerResource", with("name", containerResourceName), with("container", dnsLabel), utilization)
		metric.may("pods", with("metricName", pathSegment), with("targetAverageValue"))
		metric.may("object", with("metricName", pathSegment), with("target", rulesOf("autoscaling.v2.CrossVersionObjectReference")))
		metric.may("external", with("metricName", pathSegment), exactlyOne("targetValue", "targetAverageValue"))
		metric.each(within("targetAverageUtilization", positive), within("targetAverageValue", positiveAmount))
	}))
}

func annotatedBehavior(c cursor) {
	var behavior autoscalingv2.HorizontalPodAutoscalerBehavior
	if json.Unmarshal([]byte(c.text()), &behavior) == nil {
		c.holdsValid(behavior, nil, each(rulesOf("autoscaling.v2.HPAScalingRules"), with("policies", each(rulesOf("autoscaling.v2.HPAScalingPolicy")))))
	}
}
