package stored

import (
	"slices"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/features"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Decoded returns a conforming resource as admission gets it: with its defaults, but before its storage prepares it.
func Decoded(resource *tree.Value, kind *kinds.Kind) *tree.Value {
	return Spelled(Defaults(WithStringDataEncoded(resource), kind.Root), kind.Root)
}

// prepared adds what a built-in kind's storage adds to a defaulted object.
func prepared(resource *tree.Value, kind *kinds.Kind) *tree.Value {
	object := goStruct{resource, kind.Root}
	switch {
	case kind.Is("", "Pod"):
		object.edit("spec", func(spec *goStruct) {
			podLevelResources(spec, kind.Minor)
			if (features.Gates{}).Enabled(features.H2CContainerProbe, kind.Minor) {
				spec.editEach("containers", probeProtocols)
				spec.editEach("initContainers", probeProtocols)
			}
		})
	case kind.Is("storage.k8s.io", "CSIDriver"):
		object.edit("spec", func(spec *goStruct) {
			spec.fill("preventPodSchedulingIfMissing", when(features.Gates{}.Enabled(features.VolumeLimitScaling, kind.Minor), boolean(false)))
		})
	case kind.Is("", "PersistentVolumeClaim"):
		object.edit("spec", dataSourceTwins)
	case kind.Is("", "Namespace"):
		object.edit("spec", func(spec *goStruct) {
			if finalizers := spec.Get("finalizers"); !finalizers.HasUnknown() && !slices.Contains(finalizers.Strings(), "kubernetes") {
				spec.set("finalizers", textList(append(finalizers.Strings(), "kubernetes")...))
			}
		})
	case kind.Is("", "ServiceAccount"):
		object.editEach("secrets", func(reference *goStruct) {
			reference.Value = reference.MapFields(func(field tree.Field) *tree.Value { return when(field.Key == "name", field.Value) })
		})
	case kind.Is("", "Node"):
		object.edit("spec", podRangeTwins)
	case kind.Is("", "Service"):
		object.edit("spec", clusterIPTwins)
	case kind.Is("apps", "StatefulSet"):
		object.edit("spec", func(spec *goStruct) { statefulSet(spec, kind.Minor) })
	case kind.Is("autoscaling", "HorizontalPodAutoscaler"):
		if object.Dig("metadata", "annotations", "autoscaling.alpha.kubernetes.io/metrics") == nil {
			object.edit("spec", func(spec *goStruct) { spec.fill("targetCPUUtilizationPercentage", integer(80)) })
		}
	}
	return object.Value
}

func probeProtocols(container *goStruct) {
	fill := func(handler *goStruct) {
		handler.editIfSet("httpGet", func(action *goStruct) { action.fill("protocol", text("HTTP1")) })
	}
	for _, probe := range [...]string{"livenessProbe", "readinessProbe", "startupProbe"} {
		container.editIfSet(probe, fill)
	}
	container.editIfSet("lifecycle", func(hooks *goStruct) {
		hooks.editIfSet("postStart", fill)
		hooks.editIfSet("preStop", fill)
	})
}

// jobNameLabels leaves out the two labels, and the selector, that hold the Job's uid.
func jobNameLabels(job *goStruct) {
	name := job.Dig("metadata", "name")
	if name.Text() == "" || job.Dig("spec", "manualSelector").IsTrue() {
		return
	}
	inherits := job.Dig("metadata", "labels").Len() == 0 || job.Dig("metadata", "labels") == job.Dig("spec", "template", "metadata", "labels")
	generated := emptyObject().With("batch.kubernetes.io/job-name", name).With("job-name", name)
	addLabels := func(metadata *goStruct) { metadata.fillEntries("labels", generated) }
	job.edit("spec", func(spec *goStruct) {
		spec.edit("template", func(template *goStruct) { template.edit("metadata", addLabels) })
	})
	if inherits {
		job.edit("metadata", addLabels)
	}
}

// dataSourceTwins copies a claim's dataSource and dataSourceRef to each other. The
// older field alone takes only claims and snapshots.
func dataSourceTwins(spec *goStruct) {
	source, reference := spec.Get("dataSource"), spec.Get("dataSourceRef")
	switch from := source.Get("apiGroup").Text() + "/" + source.Get("kind").Text(); {
	case source.HasUnknown() || reference.HasUnknown():
		spec.fill("dataSource", tree.NewUnknown(tree.Pos{}))
		spec.fill("dataSourceRef", tree.NewUnknown(tree.Pos{}))
	case !reference.IsNull():
		spec.fill("dataSource", when(reference.Get("namespace").Text() == "", reference.Without("namespace")))
	case from == "/PersistentVolumeClaim" || from == "snapshot.storage.k8s.io/VolumeSnapshot":
		spec.fill("dataSourceRef", source)
	default:
		spec.Value = spec.Without("dataSource")
	}
}

// podRangeTwins makes podCIDR the first of podCIDRs. If they disagree, the older field wins.
func podRangeTwins(spec *goStruct) {
	switch one, all := spec.Get("podCIDR"), spec.Get("podCIDRs"); {
	case one.IsUnknown() || all.HasUnknown():
	case one.Text() == "" && all.Len() > 0:
		spec.set("podCIDR", all.Items()[0])
	case one.Text() != "" && (all.Len() == 0 || all.Items()[0].Text() != one.Text()):
		spec.set("podCIDRs", tree.NewList([]*tree.Value{one}, one.Pos()))
	}
}

func clusterIPTwins(spec *goStruct) {
	if spec.isSet("clusterIP") {
		spec.fill("clusterIPs", tree.NewList([]*tree.Value{spec.Get("clusterIP")}, tree.Pos{}))
	}
}

func statefulSet(spec *goStruct, minor int) {
	spec.editEach("volumeClaimTemplates", func(claim *goStruct) {
		claim.set("apiVersion", text("v1"))
		claim.set("kind", text("PersistentVolumeClaim"))
		claim.edit("status", func(status *goStruct) { status.fill("phase", text("Pending")) })
	})
	spec.edit("updateStrategy", func(strategy *goStruct) {
		if strategy.isSet("rollingUpdate") && (features.Gates{}).Enabled(features.MaxUnavailableStatefulSet, minor) {
			strategy.edit("rollingUpdate", func(rollout *goStruct) { rollout.fill("maxUnavailable", integer(1)) })
		}
	})
}
