package rules

import (
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/morphcheck/morphcheck/internal/kinds/exclusive"
	"github.com/morphcheck/morphcheck/internal/server/features"
)

func containerRules(t table) {
	t.add("core.v1.Container",
		required("name", dnsLabel),
		required("image", func(c cursor) {
			if c.isPod() { // a template may hold " " for a controller to fill in
				trimmed(c)
			}
		}),
		optional("ports", unique("name")),
		optional("volumeMounts", unique("mountPath")),
		optional("volumeDevices", unique("name"), unique("devicePath")),
		optional("resources", containerResources),
		optional("resizePolicy", unique("resourceName")),
		optional("livenessProbe", succeedsOnce),
		optional("startupProbe", succeedsOnce),
		optional("readinessProbe", within("terminationGracePeriodSeconds", forbidden("on a readiness probe"))),
		optional("restartPolicy", oneOf("Always", "OnFailure", "Never")).gated(features.ContainerRestartRules),
		optional("restartPolicyRules", maxItems(20)),
		whole(func(c cursor) {
			if c.get("restartPolicyRules").isSet() {
				c.get("restartPolicy").require("with restartPolicyRules")
			}
		}),
		whole(bidirectionalMounts), whole(devicesApartFromMounts),
	)
	t.add("core.v1.ContainerPort", required("containerPort", portNumber), optional("hostPort", portNumber), optional("name", portName))
	t.add("core.v1.ContainerResizePolicy", required("resourceName", oneOf("cpu", "memory")),
		required("restartPolicy", oneOf("NotRequired", "RestartContainer")))
	t.add("core.v1.ContainerRestartRule", required("action", restartAction), required("exitCodes"))
	t.add("core.v1.ContainerRestartRuleOnExitCodes", required("operator", oneOf("In", "NotIn")), optional("values", maxItems(255)))

	t.add("core.v1.VolumeMount", required("name"), required("mountPath"), optional("subPath", relativePath),
		optional("subPathExpr", relativePath), optional("recursiveReadOnly", oneOf("Disabled", "IfPossible", "Enabled")),
		optional("bindMountOptions", each(oneOf("noexec", "nodev", "nosuid")), unique()),
		whole(atMostOne(exclusive.Fields("VolumeMount")...)), whole(recursiveReadOnly))
	t.add("core.v1.VolumeDevice", required("name"), required("devicePath", noBacksteps))

	t.add("core.v1.Probe", optional("initialDelaySeconds", nonNegative), optional("timeoutSeconds", nonNegative),
		optional("periodSeconds", nonNegative), optional("successThreshold", nonNegative), optional("failureThreshold", nonNegative),
		optional("terminationGracePeriodSeconds", positive), whole(exactlyOne(exclusive.Fields("Probe")...)))
	t.add("core.v1.LifecycleHandler", whole(exactlyOne(exclusive.Fields("LifecycleHandler")...)))
	t.add("core.v1.ExecAction", required("command"))
	t.add("core.v1.HTTPGetAction", required("port", portNumberOrName), whole(plainHTTP2).gated(features.H2CContainerProbe))
	t.add("core.v1.HTTPHeader", required("name", headerName))
	t.add("core.v1.TCPSocketAction", required("port", portNumberOrName))
	t.add("core.v1.GRPCAction", required("port", portNumber))
	t.add("core.v1.SleepAction", optional("seconds", nonNegative))
}

func restartAction(c cursor) {
	if c.enabled(features.RestartAllContainersOnContainerExits) {
		c.among("Restart", "RestartAllContainers")
	} else {
		c.among("Restart")
	}
}

func plainHTTP2(action cursor) {
	if action.get("protocol").text() == "HTTP2" {
		action.may("scheme", func(c cursor) { c.expect(c.text() == "HTTP", `"HTTP" when protocol is "HTTP2"`) })
		action.get("host").forbid(`when protocol is "HTTP2"`)
	}
}

func headerName(c cursor) {
	c.expect(plainWord(c.text(), isAlphanumeric, "-") || len(validation.IsHTTPHeaderName(c.text())) == 0, `a header name of letters, digits and "-"`)
}

func succeedsOnce(probe cursor) {
	probe.may("successThreshold", func(c cursor) { c.expect(c.int() == 1, "1, except on a readiness probe") })
}

func recursiveReadOnly(mount cursor) {
	if mode := mount.get("recursiveReadOnly"); mode.text() != "" && mode.text() != "Disabled" {
		mode.expect(mount.get("readOnly").isTrue(), `"Disabled" unless readOnly is true`)
		propagation := mount.get("mountPropagation").text()
		mode.expect(propagation == "" || propagation == "None", `"Disabled" unless mountPropagation is "None"`)
	}
}

func bidirectionalMounts(container cursor) {
	container.get("volumeMounts").each(func(mount cursor) {
		if mode := mount.get("mountPropagation"); mode.text() == "Bidirectional" && !container.get("securityContext", "privileged").isTrue() {
			mode.errorf(`is "Bidirectional", which only a privileged container may use`)
		}
	})
}

func devicesApartFromMounts(container cursor) {
	devices := container.get("volumeDevices")
	if !devices.knownSet() {
		return
	}
	var names, paths textSet
	container.get("volumeMounts").each(func(mount cursor) { // one that is unknown hides no clash of the others
		mount.may("name", func(name cursor) { names.repeats(name.text()) })
		mount.may("mountPath", func(path cursor) { paths.repeats(path.text()) })
	})
	devices.each(func(device cursor) {
		if name := device.get("name"); names.has(name.text()) {
			name.must("a volume that is not in volumeMounts too")
		} else if path := device.get("devicePath"); paths.has(path.text()) {
			path.must("a path that is not in volumeMounts too")
		}
	})
}
