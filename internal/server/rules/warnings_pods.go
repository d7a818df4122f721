package rules

import (
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// podTemplateDefinition is the key of the warnings of a Pod, or of a template of one.
const podTemplateDefinition = "io.k8s.api.core.v1.PodTemplateSpec"

func workloadWarnings(t table) {
	ofPod := func(c cursor) { c.applyAll(c.tables.warnings[podTemplateDefinition]) }
	t.add("core.v1.Pod", whole(ofPod).onCreate())
	t.add("core.v1.PodTemplate", optional("template", ofPod).when(changed("template")))
	t.add("core.v1.ReplicationController", optional("spec", within("template", ofPod)).when(changed("spec")).when(func(r *run) bool {
		return r.isCreate() || r.since(controllerUpdateWarnings) || r.storedTemplateWarns(ofPod)
	}))
	t.add("apps.v1.ReplicaSet apps.v1.StatefulSet batch.v1.Job",
		optional("spec", within("template", ofPod)).when(changed("spec")))
	t.add("apps.v1.Deployment", optional("spec", within("template", ofPod)).when(func(r *run) bool {
		return r.changes("spec") || r.changes("metadata", "annotations")
	}))
	t.add("apps.v1.DaemonSet", optional("spec", within("template", ofPod)).when(changed("spec", "template")))
	t.add("apps.v1.StatefulSet", optional("spec", below("volumeClaimTemplates.spec", claimSizes)),
		optional("spec", within("revisionHistoryLimit", func(c cursor) {
			if c.int() < 0 {
				c.warnf("is %s, which keeps every revision", c.show())
			}
		})).from(mutableHistoryLimit))
	t.add("batch.v1.Job", optional("spec", untrackedIndexes).when(changed("spec")))
	t.add("batch.v1.CronJob",
		optional("spec", below("jobTemplate.spec.template", ofPod)).when(changed("spec")),
		optional("spec", below("jobTemplate.spec", untrackedIndexes)).when(changed("spec")),
		optional("spec", within("schedule", func(c cursor) {
			if strings.Contains(c.text(), "TZ") {
				c.warnf("names a time zone, which belongs in timeZone")
			}
		})))
}

// storedTemplateWarns is for the servers that, on an update of a ReplicationController, look at the old template by mistake.
func (r *run) storedTemplateWarns(ofPod check) bool {
	old := run{collector: findings.New(r.old), kind: r.kind, gates: r.gates, tables: r.tables, resource: r.old}
	old.root().get("spec").may("template", ofPod)
	return old.collector.Len() > 0
}

func podWarnings(t table) {
	const required, preferred = "requiredDuringSchedulingIgnoredDuringExecution", "preferredDuringSchedulingIgnoredDuringExecution"
	terms := []check{below(required, absentSelector), below(preferred+".podAffinityTerm", absentSelector)}
	t.add(podTemplateDefinition,
		whole(deprecatedAnnotations),
		optional("spec", within("nodeSelector", keys(deprecatedNodeLabel))),
		optional("spec", below("affinity.nodeAffinity",
			below(required+".nodeSelectorTerms.matchExpressions.key", deprecatedNodeLabel),
			below(preferred+".preference.matchExpressions", within("key", deprecatedNodeLabel), below("values", impossibleLabelValue)))),
		optional("spec", within("affinity", within("podAffinity", terms...), within("podAntiAffinity", terms...))),
		optional("spec", below("topologySpreadConstraints", within("topologyKey", deprecatedNodeLabel), absentSelector)),
		optional("spec", inVolumes(removedDrivers(), within("gitRepo", warn("is deprecated, and off by default from 1.33")))),
		optional("spec", inVolumes(below("ephemeral.volumeClaimTemplate.spec", claimSizes))),
		optional("spec", inVolumes(overlappingFiles)).from(overlapWarnings),
		optional("spec", within("hostAliases", repeated("ip")), within("imagePullSecrets", repeated("name"), each(unnamedSecret))),
		optional("spec", below("hostAliases.ip", unusualAddress), below("dnsConfig.nameservers", unusualAddress)).from(addressWarnings),
		optional("spec", within("overhead", byteAmounts), inContainers(within("resources", within("limits", byteAmounts), within("requests", byteAmounts)))),
		optional("spec", inContainers(within("env", hiddenVariables))),
		optional("spec", repeatedPorts),
		optional("spec", within("terminationGracePeriodSeconds", func(c cursor) {
			if c.int() < 0 && !c.isPod() { // a Pod's is stored as 1
				c.warnf("is %s, which counts as 1", c.show())
			}
		})))
}

func inVolumes(checks ...check) check {
	return below("volumes", func(volume cursor) {
		if !volume.isDroppedImage() {
			volume.try(checks...)
		}
	})
}

func inContainers(check check) check { return func(spec cursor) { eachContainer(spec, check) } }

func untrackedIndexes(spec cursor) {
	if parallelism := spec.get("parallelism"); spec.get("completionMode").text() == "Indexed" &&
		spec.get("completions").int() > maxIndexedPods && parallelism.int() > maxIndexedPodsOfLargeJob {
		parallelism.warnf("is over 10000 with over 100000 completions, so the status may lose track of indexes if many fail")
	}
}

func deprecatedAnnotations(pod cursor) {
	if pod.value.Dig("metadata", "annotations") == nil {
		return
	}
	spec := pod.get("spec")
	pod.get("metadata", "annotations").each(func(c cursor) {
		switch key := c.name(); {
		case key == "scheduler.alpha.kubernetes.io/critical-pod":
			c.key().warnf("has no effect: use priorityClassName")
		case key == "security.alpha.kubernetes.io/sysctls" || key == "security.alpha.kubernetes.io/unsafe-sysctls":
			c.key().warnf("has no effect: use securityContext.sysctls")
		case key == podSeccompAnnotation && !spec.get("securityContext", "seccompProfile").isSet():
			c.key().warnf("has no effect: use securityContext.seccompProfile")
		}
	})
	if hasProfileAnnotations(pod) {
		deprecatedProfiles(pod, spec)
	}
}

func deprecatedProfiles(pod, spec cursor) {
	eachContainer(spec, func(container cursor) {
		if c, found := containerAnnotation(pod, container, seccompAnnotationPrefix); found && !container.get("securityContext", "seccompProfile").isSet() {
			c.key().warnf("has no effect: use the container's securityContext.seccompProfile")
		}
	})
	eachContainer(spec, func(container cursor) {
		c, found := containerAnnotation(pod, container, appArmorAnnotation)
		if !found || container.get("securityContext", "appArmorProfile").isSet() || c.isPod() && isWindows(spec) {
			return
		}
		if ofPod := spec.get("securityContext", "appArmorProfile"); !ofPod.isSet() || profileAnnotation(ofPod) != c.text() {
			c.key().warnf("is deprecated: use the container's securityContext.appArmorProfile")
		}
	})
}

func deprecatedNodeLabel(c cursor) {
	instead := renamedNodeLabel(c.text())
	switch c.text() {
	case "node-role.kubernetes.io/master":
		instead = "node-role.kubernetes.io/control-plane"
	case "app.kubernetes.io/created-by", "scheduler.alpha.kubernetes.io/preferAvoidPods":
		c.warnf("is a deprecated label")
	}
	if instead != "" {
		c.warnf("is a deprecated label: use %q", instead)
	}
}

func impossibleLabelValue(c cursor) {
	if c.since(nodeAffinityValues) && !isLabelValue(c.text()) {
		c.warnf("is %s, which no label can have as its value", c.show())
	}
}

func absentSelector(term cursor) {
	if selector := term.get("labelSelector"); !selector.isSet() {
		selector.warnf("is not set, so no pod matches")
	}
}

// removedDrivers warns of the volume sources that no kubelet mounts any more, but for the named ones.
func removedDrivers(except ...string) check {
	return func(volume cursor) {
		for _, field := range volume.value.Fields() {
			switch field.Key {
			case "cephfs", "flocker", "glusterfs", "photonPersistentDisk", "quobyte", "rbd", "scaleIO", "storageos":
				if !slices.Contains(except, field.Key) {
					volume.may(field.Key, warn("no longer works: use a CSI driver"))
				}
			}
		}
	}
}

func claimSizes(spec cursor) {
	resources := spec.get("resources")
	resources.get("requests").may("storage", wholeBytes)
	resources.get("limits").may("storage", wholeBytes)
}

func byteAmounts(amounts cursor) {
	amounts.may("memory", wholeBytes)
	amounts.may("ephemeral-storage", wholeBytes)
}

func wholeBytes(c cursor) {
	if c.isText() && !strings.ContainsAny(c.text(), ".mun-") || c.isWholeAmount() {
		return
	}
	if finding := c.warnf("is %s, which is no whole number of bytes", c.show()); strings.HasSuffix(c.text(), "m") {
		finding.WithHelp(`"m" means thousandths; "M" and "Mi" mean megabytes`)
	}
}

// overlappingFiles warns of a file of a volume whose path is, or lies above or below, another's.
func overlappingFiles(volume cursor) {
	var files, folders textSet
	add := func(c cursor) {
		path := strings.TrimRight(c.text(), "/")
		overlaps := files.repeats(path) || folders.has(path)
		for end := range len(path) {
			if path[end] == '/' {
				folders.repeats(path[:end])
				overlaps = overlaps || files.has(path[:end])
			}
		}
		if overlaps {
			c.warnf("is %s, which overlaps the path of another file of the volume", c.show())
		}
	}
	eachVolumeFile(volume, add)
	volume.get("projected", "sources").each(func(source cursor) {
		if !source.value.IsOpen() && !slices.ContainsFunc(source.value.Fields(), func(f tree.Field) bool { return !f.Value.IsNull() }) {
			source.warnf("is empty, so it adds no file")
		}
		eachVolumeFile(source, add)
		source.get("serviceAccountToken").may("path", add)
	})
}

func repeated(field string) check {
	return func(list cursor) {
		var seen textSet
		list.each(func(item cursor) {
			if c := item.get(field); c.knownSet() && seen.repeats(c.text()) {
				c.warnf("is %s again, and server-side apply takes each only once", c.show())
			}
		})
	}
}

func unnamedSecret(reference cursor) {
	if name := reference.get("name"); !name.isSet() {
		name.warnf("is empty, so it names no Secret")
	}
}

// hiddenVariables passes over a variable that builds on its earlier value, as in "$(PATH):/bin".
func hiddenVariables(list cursor) {
	var names textSet
	for i, variable := range list.value.Items() {
		if name := variable.Get("name").Text(); name == "" || !names.repeats(name) {
			continue
		}
		list.item(i).try(func(c cursor) {
			value, earlier := c.get("value").text(), "$("+c.get("name").text()+")"
			if value == earlier || !strings.Contains(value, earlier) {
				c.warnf("hides an earlier variable of the same name")
			}
		})
	}
}

type portUse struct {
	number, hostPort int64
	protocol, hostIP string
}

// clashesWith reports whether two uses of one container port cannot be told apart.
func (p portUse) clashesWith(other portUse) bool {
	return p.number == other.number && p.protocol == other.protocol && (p.hostPort == 0 || other.hostPort == 0 ||
		p.hostPort == other.hostPort && (p.hostIP == other.hostIP || p.hostIP == "" || other.hostIP == ""))
}

// maxComparedPorts bounds the work on a pod with very many ports.
const maxComparedPorts = 1000

func repeatedPorts(spec cursor) {
	var names textSet
	uses := make([]portUse, 0, 16)
	checkPort := func(port cursor) {
		use := portUse{port.get("containerPort").int(), hostPort(port, spec), port.orDefault("protocol").text(), port.get("hostIP").text()}
		switch name := port.get("name").value.Text(); {
		case name != "" && names.repeats(name) && port.since(portNameWarning):
			port.warnf("has the name of an earlier port, which Services and probes take instead")
		case use.hostIP != "" && use.hostPort == 0:
			port.warnf("has a hostIP, which has no effect without a hostPort")
		case slices.ContainsFunc(uses, use.clashesWith):
			port.warnf("has the same number and protocol as an earlier port of the pod")
		}
		if !port.readUnknown && len(uses) < maxComparedPorts {
			uses = append(uses, use)
		}
	}
	for _, list := range [...]string{"initContainers", "containers"} {
		spec.get(list).each(func(container cursor) { container.get("ports").each(checkPort) })
	}
}
