package rules

import (
	"slices"
	"strings"
)

// The annotations by which an object says that a Workload schedules its pods as a group.
const (
	workloadAnnotation      = "scheduling.k8s.io/workload-name"
	groupTemplateAnnotation = "scheduling.k8s.io/group-template-name"
	parentGroupAnnotation   = "scheduling.k8s.io/parent-compositepodgroup"
)

// podGroupRules are those of pods that are scheduled, or evicted, together.
func podGroupRules(t table) {
	t.add("batch.v1.Job apps.v1.Deployment apps.v1.ReplicaSet", whole(pairedWorkloadAnnotations).from(workloadAnnotations).onCreate())
	t.add("batch.v1.JobTemplateSpec", whole(pairedWorkloadAnnotations).from(workloadAnnotations).when(func(r *run) bool {
		return r.changes("spec", "jobTemplate", "metadata", "annotations", workloadAnnotation) ||
			r.changes("spec", "jobTemplate", "metadata", "annotations", groupTemplateAnnotation)
	}))
	t.add("batch.v1.Job batch.v1.JobTemplateSpec apps.v1.Deployment", whole(ownGroup).from(workloadAnnotations))
	t.add("batch.v1.JobSpec apps.v1.DeploymentSpec", optional("scheduling", groupScheduling), whole(gangFits))

	t.add("core.v1.PodSchedulingGroup", required("podGroupName", subdomain))
	t.add("core.v1.PodSpec", optional("evictionResponders", maxItems(10), unique("name")), whole(atMostOne("evictionResponders", "schedulingGroup")))
	t.add("core.v1.EvictionResponder", required("name", qualifiedName, responderName), required("priority", between(1000, 100_000)))
}

func podGroupUpdates(t updateTable) {
	fixed := func(keys ...string) updateRule {
		return restricted("metadata.annotations", "in the entries that name its workload",
			changedEntry(func(key string) bool { return slices.Contains(keys, key) })).from(workloadAnnotations)
	}
	t.add("apps.v1.Deployment apps.v1.ReplicaSet", fixed(workloadAnnotation, groupTemplateAnnotation))
	t.add("batch.v1.Job", fixed(workloadAnnotation, groupTemplateAnnotation, parentGroupAnnotation))
	t.add("apps.v1.Deployment batch.v1.Job", restricted("spec.scheduling", "but for a gang's minCount", func(scheduling change) (change, bool) {
		return scheduling.firstDifference(func(ch change) bool {
			return ch.name() == "minCount" && ch.rootChange().was.value.Dig("spec", "scheduling", "schedulingPolicy", "gang") != nil &&
				ch.compared.Dig("spec", "scheduling", "schedulingPolicy", "gang") != nil
		})
	}))
}

func pairedWorkloadAnnotations(object cursor) {
	annotations := object.get("metadata", "annotations")
	if workload, template := annotations.get(workloadAnnotation), annotations.get(groupTemplateAnnotation); workload.exists() || template.exists() {
		workload.require("with " + groupTemplateAnnotation)
		template.require("with " + workloadAnnotation)
	}
}

// ownGroup checks that an object that makes a group of its pods does not also join another.
func ownGroup(object cursor) {
	scheduling := object.get("spec", "scheduling")
	if !scheduling.knownSet() {
		return
	}
	if object.get("metadata", "annotations", workloadAnnotation).exists() {
		scheduling.forbid("together with the annotation " + workloadAnnotation)
	} else if object.get("spec", "template", "spec", "schedulingGroup").isSet() {
		scheduling.forbid("together with the template's schedulingGroup")
	}
}

// groupScheduling is no set of rows, since its definitions have other names in each release.
func groupScheduling(c cursor) {
	c.may("schedulingPolicy", exactlyOne("basic", "gang"), within("gang", within("minCount", positive)))
	c.may("schedulingConstraints", within("topology", maxItems(1), each(with("key", qualifiedName))))
	c.may("disruptionMode", exactlyOne("single", "all"))
	c.may("resourceClaims", maxItems(4), unique("name"), each(with("name", dnsLabel), within("resourceClaimName", subdomain),
		within("resourceClaimTemplateName", subdomain), exactlyOne("resourceClaimName", "resourceClaimTemplateName")))
}

func gangFits(spec cursor) {
	scheduling := spec.get("scheduling")
	if !scheduling.knownSet() {
		return
	}
	gang := scheduling.get("schedulingPolicy", "gang")
	if !gang.isSet() {
		scheduling.get("disruptionMode", "all").forbid("unless schedulingPolicy is a gang")
		return
	}
	least := gang.get("minCount")
	if spec.kind.Kind == "Deployment" {
		replicas, strategy := spec.orDefault("replicas").int(), spec.get("strategy", "type")
		least.expect(replicas == 0 || least.int() <= replicas, "at most replicas")
		strategy.expect(strategy.text() == "Recreate", `"Recreate" when the pods are scheduled as a gang`)
	} else if parallelism := spec.get("parallelism"); parallelism.isSet() {
		least.expect(least.int() <= parallelism.int(), "at most parallelism")
	} else {
		least.expect(least.int() <= 1, "at most parallelism, which is 1 by default")
	}
}

func responderName(c cursor) {
	domain, _, prefixed := strings.Cut(c.text(), "/")
	c.expect(prefixed && !isReservedDomain(domain), `a name with a prefix outside kubernetes.io and k8s.io, such as "example.com/drain"`)
}
