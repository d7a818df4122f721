package rules

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/morphcheck/morphcheck/internal/kinds/exclusive"
	"github.com/morphcheck/morphcheck/internal/server/features"
)

const mirrorAnnotation = "kubernetes.io/config.mirror"

func podRules(t table) {
	t.add("core.v1.Pod", required("spec"), whole(podAnnotations), whole(appArmorAnnotations), whole(func(pod cursor) {
		if pod.get("spec", "schedulingGates").isSet() {
			pod.get("spec", "nodeName").forbid("while the pod has schedulingGates")
		}
	}).onCreate(), whole(ephemeralClaimNames), whole(profilesMatchAnnotations).onCreate(),
		whole(annotation(mirrorAnnotation, func(c cursor) { c.root().get("spec", "resourceClaims").forbid("on a mirror pod") })).from(mirrorPodClaims))
	t.add("core.v1.PodTemplate", required("template"))
	t.add("core.v1.PodTemplateSpec", optional("metadata", templateMetadata),
		whole(with("spec")).when((*run).checksPodSpec), whole(profilesMatchAnnotations).when((*run).checksPodSpec),
		whole(podAnnotations), whole(appArmorAnnotations))
	t.add("core.v1.PodSpec",
		required("containers"),
		optional("ephemeralContainers", forbidden("in a manifest: they are added to a running pod")).
			when(func(r *run) bool { return r.isCreate() || !r.isPod() }),
		optional("volumes", unique("name")),
		optional("activeDeadlineSeconds", between(1, math.MaxInt32)),
		optional("hostname", ownHostname),
		optional("subdomain", ownHostname),
		optional("hostnameOverride", maxLength(64), subdomain),
		optional("nodeName", subdomain),
		optional("nodeSelector", labels),
		optional("serviceAccountName", subdomain),
		optional("priorityClassName", subdomain),
		optional("runtimeClassName", subdomain),
		optional("overhead", overhead),
		optional("resourceClaims", unique("name")),
		optional("schedulingGates", unique("name")),
		optional("topologySpreadConstraints", uniqueBy("topologyKey and whenUnsatisfiable", func(c cursor) string {
			return c.get("topologyKey").text() + " " + c.get("whenUnsatisfiable").text()
		})),
		whole(serviceAccountAlias), whole(containerNames), whole(containerRoles), whole(hostPorts), whole(hostNetworkPorts),
		whole(mountedVolumes), whole(customDNS), whole(podSecurity),
		whole(usedClaims),
		whole(podResources), whole(podBudget),
		whole(overriddenHostname),
		whole(environmentFiles).gated(features.EnvFiles),
		whole(stopSignals).gated(features.ContainerStopSignals),
	)
	t.add("core.v1.PodResourceClaim", required("name", dnsLabel), optional("resourceClaimName", subdomain),
		optional("resourceClaimTemplateName", subdomain), whole(exactlyOne(exclusive.Fields("PodResourceClaim")...)))
	t.add("core.v1.PodReadinessGate", required("conditionType", qualifiedName))
	t.add("core.v1.PodSchedulingGate", required("name", qualifiedName))
	t.add("core.v1.PodOS", required("name", oneOf("linux", "windows")))
	t.add("core.v1.HostAlias", required("ip", ipAddress), optional("hostnames", each(subdomain)))
	t.add("core.v1.PodDNSConfig", optional("nameservers", maxItems(3), each(ipAddress)),
		optional("searches", maxItems(32), each(searchDomain), searchListSize))
	t.add("core.v1.PodDNSConfigOption", required("name"))
}

// eachContainer runs a check on a pod spec's containers, init containers included.
func eachContainer(spec cursor, check check) {
	spec.get("containers").each(check)
	spec.get("initContainers").each(check)
}

func ownHostname(c cursor) {
	if c.kind.Kind != "StatefulSet" { // which names its pods itself
		dnsLabel(c)
	}
}

func serviceAccountAlias(spec cursor) {
	if !spec.get("serviceAccountName").isSet() {
		spec.may("serviceAccount", subdomain)
	}
}

func containerNames(spec cursor) {
	var names textSet
	names.distinct(spec.get("containers"), "name")
	names.distinct(spec.get("initContainers"), "name")
}

// containerRoles checks what differs between main, init and sidecar containers.
func containerRoles(spec cursor) {
	// In between, the server drops the restart policies that it does not take yet.
	onlySidecars := !spec.since(containerRestartFields)
	if onlySidecars {
		spec.get("containers").each(func(c cursor) { c.get("restartPolicy").forbid("except on an init container") })
	}
	spec.get("initContainers").each(func(c cursor) {
		if onlySidecars {
			c.may("restartPolicy", oneOf("Always"))
		}
		const unlessSidecar = `on an init container, unless its restartPolicy is "Always"`
		if c.get("restartPolicy").text() == "Always" {
			if !c.enabled(features.RestartAllContainersOnContainerExits) {
				c.get("restartPolicyRules").forbid(`on an init container whose restartPolicy is "Always"`)
			}
			return
		}
		for _, field := range [...]string{"lifecycle", "livenessProbe", "readinessProbe", "startupProbe"} {
			c.get(field).forbid(unlessSidecar)
		}
		if c.since(initContainerResizes) {
			c.get("resizePolicy").each(func(policy cursor) {
				policy.get("restartPolicy").waivable("restart of an init container", func(c cursor) {
					c.expect(c.text() == "NotRequired", `"NotRequired" `+unlessSidecar)
				})
			})
		}
	})
	eachContainer(spec, func(c cursor) {
		c.may("lifecycle", func(lifecycle cursor) {
			sleepWithinGrace(lifecycle.get("postStart", "sleep"), spec)
			sleepWithinGrace(lifecycle.get("preStop", "sleep"), spec)
		})
		if c.get("resizePolicy").isSet() && spec.get("restartPolicy").text() == "Never" {
			c.get("resizePolicy").each(func(policy cursor) {
				restart := policy.get("restartPolicy")
				restart.expect(restart.text() == "NotRequired", `"NotRequired" when the pod's restartPolicy is "Never"`)
			})
		}
	})
}

func sleepWithinGrace(sleep, spec cursor) {
	if !sleep.knownSet() {
		return
	}
	grace := spec.orDefault("terminationGracePeriodSeconds").int()
	if grace < 0 && spec.isPod() {
		grace = 1
	}
	seconds := sleep.get("seconds")
	if seconds.int() > grace {
		seconds.must(fmt.Sprint("at most the pod's terminationGracePeriodSeconds, ", grace))
	}
	if !spec.enabled(features.PodLifecycleSleepActionAllowZero) {
		seconds.waivable("sleep of 0 seconds", positive)
	}
}

func stopSignals(spec cursor) {
	eachContainer(spec, func(c cursor) {
		c.get("lifecycle").may("stopSignal", func(signal cursor) {
			if !spec.get("os").isSet() {
				signal.forbid("unless the pod has an os")
			} else if isWindows(spec) {
				signal.among("SIGKILL", "SIGTERM")
			}
		})
	})
}

// hostPort returns 0 for a port that takes none of the node's.
func hostPort(port, spec cursor) int64 {
	number := port.get("hostPort").int()
	if number == 0 && spec.isPod() && spec.get("hostNetwork").isTrue() {
		return port.get("containerPort").int()
	}
	return number
}

func hostPorts(spec cursor) {
	identify := func(port cursor) string {
		number := hostPort(port, spec)
		if number == 0 {
			return ""
		}
		return strconv.FormatInt(number, 10) + "/" + port.orDefault("protocol").text() + "/" + port.get("hostIP").text()
	}
	const what = "host port, protocol and hostIP"
	var taken textSet
	spec.get("containers").each(func(c cursor) { taken.distinctBy(c.get("ports"), what, identify) })
	// Init containers run one at a time.
	spec.get("initContainers").each(func(c cursor) { new(textSet).distinctBy(c.get("ports"), what, identify) })
}

func hostNetworkPorts(spec cursor) {
	if !spec.get("hostNetwork").isTrue() {
		return
	}
	spec.get("containers").each(func(c cursor) {
		c.get("ports").each(func(port cursor) {
			host := port.get("hostPort")
			host.expect(host.int() == 0 || host.int() == port.get("containerPort").int(), "the same as containerPort when hostNetwork is true")
		})
	})
}

func customDNS(spec cursor) {
	if spec.get("dnsPolicy").text() == "None" {
		spec.get("dnsConfig").require(`when dnsPolicy is "None"`)
		spec.get("dnsConfig", "nameservers").require(`when dnsPolicy is "None"`)
	}
}

func searchDomain(c cursor) {
	name := strings.TrimSuffix(c.text(), ".")
	if isSubdomain(name) {
		return
	}
	c.expect(c.text() == "." || len(validation.IsDNS1123SubdomainWithUnderscore(name)) == 0, subdomainFormat().expected)
	if !c.enabled(features.RelaxedDNSSearchValidation) {
		c.waivable("search domain", func(c cursor) { c.must(subdomainFormat().expected) })
	}
}

func searchListSize(list cursor) {
	if size := len(strings.Join(list.value.Strings(), " ")); size > 2048 {
		list.errorf("takes %d bytes, with a space between items, but must take at most 2048", size)
	}
}

func overriddenHostname(spec cursor) {
	if name := spec.get("hostnameOverride"); name.knownSet() && (spec.get("hostNetwork").isTrue() || spec.get("setHostnameAsFQDN").isTrue()) {
		name.forbid("when hostNetwork or setHostnameAsFQDN is true")
	}
}

// podAnnotations checks the annotations that the server reads, on a Pod or a template.
func podAnnotations(pod cursor) {
	pod.get("metadata", "annotations").each(func(c cursor) {
		switch key := c.name(); {
		case key == mirrorAnnotation:
			pod.get("spec", "nodeName").require("on a mirror pod")
		case key == "controller.kubernetes.io/pod-deletion-cost":
			c.waivable("deletion cost", func(c cursor) {
				_, err := strconv.ParseInt(c.text(), 10, 32)
				c.expect(err == nil && c.text()[0] != '+' && (c.text()[0] != '0' || c.text() == "0"), "a 32-bit integer")
			})
		case key == "scheduler.alpha.kubernetes.io/tolerations":
			c.holdsJSON(new([]corev1.Toleration), pod.node.Field("spec").Field("tolerations"), cursor.walk)
		case key == podSeccompAnnotation || strings.HasPrefix(key, seccompAnnotationPrefix):
			seccompAnnotation(c)
		}
	})
}

func allContainerNames(spec cursor) *textSet {
	var names textSet
	names.collect(spec.get("containers"), "name")
	names.collect(spec.get("initContainers"), "name")
	return &names
}
