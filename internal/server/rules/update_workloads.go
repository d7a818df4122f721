package rules

import (
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/server/features"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
)

func workloadUpdates(t updateTable) {
	t.add("apps.v1.Deployment apps.v1.ReplicaSet apps.v1.DaemonSet apps.v1.StatefulSet", immutable("spec.selector"))
	t.add("apps.v1.StatefulSet", immutable("spec.serviceName"), immutable("spec.podManagementPolicy"),
		immutable("spec.volumeClaimTemplates").except("*.apiVersion", "*.kind"),
		immutable("spec.revisionHistoryLimit").until(mutableHistoryLimit))
	t.add("apps.v1.ControllerRevision", immutable("data"))

	t.add("batch.v1.Job",
		immutable("spec.selector").allowing(isGeneratedLabel).when("", func(root change) bool {
			return root.was.get("spec", "manualSelector").isTrue() || root.get("spec", "selector").isSet() || root.was.get("spec", "selector").isSet()
		}),
		restricted("spec.template.metadata.labels", "in the labels that the server generates", changedGeneratedLabel).
			instead("keep the stored value"),
		immutable("spec.template").allowing(jobTemplateChange()),
		immutable("spec.completions").when("unless the Job is Indexed and parallelism gets the same value", func(root change) bool {
			spec := root.get("spec")
			return spec.get("completionMode").text() != "Indexed" || spec.get("completions").int() != spec.get("parallelism").int()
		}),
		immutable("spec.completionMode"), immutable("spec.podFailurePolicy"), immutable("spec.successPolicy"),
		immutable("spec.backoffLimitPerIndex"), immutable("spec.managedBy"))
}

// isGeneratedLabel reports whether this is the label with a Job's uid, which a manifest cannot know.
func isGeneratedLabel(label change) bool {
	return strings.TrimPrefix(label.name(), jobLabelPrefix) == "controller-uid" && label.was.value == nil && mayBeUID(label.value) &&
		!label.rootChange().was.value.Dig("spec", "manualSelector").IsTrue()
}

// changedGeneratedLabel finds a label with the Job's name or uid that changes or goes. Not even a suspended Job allows that.
func changedGeneratedLabel(labels change) (change, bool) {
	if labels.rootChange().get("spec", "manualSelector").isTrue() {
		return labels, false
	}
	fixed := []string{"job-name", "controller-uid", jobLabelPrefix + "job-name", jobLabelPrefix + "controller-uid"}
	if labels.since(lenientJobUpdates) {
		fixed = fixed[3:] // the one that the selector names
	}
	for _, key := range fixed {
		label := labels.at(key)
		isNoUID := strings.HasSuffix(key, "controller-uid") && !mayBeUID(label.value)
		if label.differs() && (label.was.exists() || isNoUID) {
			return label, true
		}
	}
	return labels, false
}

// jobTemplateChange allows what may change in the template of a Job that is suspended.
func jobTemplateChange() func(change) bool {
	scheduling := fieldpath.MustParse("spec.template.metadata.labels", "spec.template.metadata.annotations",
		"spec.template.spec.nodeSelector", "spec.template.spec.tolerations", "spec.template.spec.schedulingGates",
		"spec.template.spec.affinity.nodeAffinity")
	resources := fieldpath.MustParse("spec.template.metadata", "spec.template.spec.containers.*.resources", "spec.template.spec.initContainers.*.resources")
	return func(ch change) bool {
		path := ch.path()
		isScheduling, isResources := fieldpath.AnyCovers(scheduling, path), fieldpath.AnyCovers(resources, path)
		if len(path) == 4 && ch.name() == "affinity" { // it may come or go, if it holds no more than nodeAffinity
			isScheduling = ch.value.Without("nodeAffinity").Len()+ch.was.value.Without("nodeAffinity").Len() == 0
		}
		if !isScheduling && !isResources {
			return false
		}
		job := ch.rootChange().was
		if !job.get("spec", "suspend").isTrue() {
			return isGeneratedLabel(ch)
		}
		started := job.get("status", "startTime").isSet()
		idle := (!started || hasCondition(job.value, "Suspended")) && job.get("status", "active").int() == 0
		if !ch.enabled(features.MutableSchedulingDirectivesForSuspendedJobs) {
			isScheduling = isScheduling && !started
		} else {
			isScheduling = isScheduling && idle
		}
		return isScheduling || isResources && idle && ch.enabled(features.MutablePodResourcesForSuspendedJobs) || isGeneratedLabel(ch)
	}
}

func podUpdates(t updateTable) {
	const unlessGated = "unless the pod has schedulingGates"
	isGated := func(root change) bool { return root.was.get("spec", "schedulingGates").isSet() }
	isReleased := func(root change) bool { return !isGated(root) }
	t.add("core.v1.Pod",
		immutable("spec").except("containers.*.image", "initContainers.*.image", "activeDeadlineSeconds", "tolerations",
			"schedulingGates", "nodeSelector", "affinity.nodeAffinity"),
		restricted("spec.activeDeadlineSeconds", "once it is set, but for a lower value", func(seconds change) (change, bool) {
			return seconds, seconds.was.isSet() && (!seconds.isSet() || seconds.int() > seconds.was.int())
		}),
		restricted("spec.tolerations", "but for additions and tolerationSeconds", droppedToleration),
		restricted("spec.schedulingGates", "but for removals", newItem("name")),
		immutable("spec.nodeSelector").when(unlessGated, isReleased),
		immutable("spec.affinity.nodeAffinity").when(unlessGated, isReleased),
		immutable("spec.nodeSelector").when("but for additions", isGated).allowing(func(ch change) bool { return ch.was.value == nil }),
		restricted("spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms", "", widenedTerms).
			when("but for further requirements in its terms", isGated),
		restricted("metadata.annotations", "in its AppArmor and mirror entries", changedEntry(func(key string) bool {
			return key == mirrorAnnotation || strings.HasPrefix(key, appArmorAnnotation)
		})))
}

func droppedToleration(list change) (change, bool) {
	var kept textSet
	for _, toleration := range list.items() {
		kept.repeats(tolerationIdentity(toleration))
	}
	for _, old := range list.was.items() {
		if !kept.has(tolerationIdentity(old)) {
			gone := list.cursor
			gone.value = nil
			return change{gone, old}, true
		}
	}
	return list, false
}

// widenedTerms finds a change that would let a pod onto more nodes.
func widenedTerms(terms change) (change, bool) {
	if terms.was.len() > 0 && terms.len() != terms.was.len() {
		return terms, true
	}
	lists := []string{"matchExpressions", "matchFields"}
	for i := range terms.was.len() {
		term := terms.atItem(i)
		if !slices.ContainsFunc(lists, func(list string) bool { return term.was.get(list).isSet() }) && term.differs() {
			return term, true // an empty term matches no node
		}
		for _, list := range lists {
			if place, found := onlyExtended(term.at(list)); found {
				return place, true
			}
		}
	}
	return terms, false
}
