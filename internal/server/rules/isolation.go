package rules

import (
	"regexp"
	"sync"

	"github.com/morphcheck/morphcheck/internal/server/features"
)

// isolationRules are those of a pod's cgroups, of a pod without a network, and of seccomp profiles from a registry.
func isolationRules(t table) {
	t.add("core.v1.PodSpec", whole(podNetwork), whole(cgroups), whole(privilegedProfiles).gated(features.SecurityProfileOCI))
	t.add("core.v1.SeccompProfile", whole(func(c cursor) {
		if kind := c.get("type"); c.enabled(features.SecurityProfileOCI) {
			union("type", "OCI", "oci")(c)
		} else if kind.text() == "OCI" {
			kind.among("RuntimeDefault", "Localhost", "Unconfined")
		} else { // the server does not drop it
			c.get("oci").forbid("while the feature gate SecurityProfileOCI is off")
		}
	}))
	t.add("core.v1.SecurityProfileOCI", required("ref", maxLength(1024), func(c cursor) {
		c.expect(pinnedReferences().MatchString(c.text()), `a reference with a registry, a digest and no tag, such as "example.com/profile@sha256:…"`)
	}))
	t.add("core.v1.SecurityProfileOCIBase", required("type"), optional("localhostProfile", notEmpty, maxLength(4096), relativePath),
		whole(union("type", "Localhost", "localhostProfile")))
}

var pinnedReferences = sync.OnceValue(func() *regexp.Regexp {
	const registry, part = `(?:localhost|[\w-]+(?:\.[\w-]+)+|[\w.-]+:\d+|\[[\da-fA-F:]+\](?::\d+)?)`, `[a-z\d]+(?:(?:[._]|__|-+)[a-z\d]+)*`
	return regexp.MustCompile(`^` + registry + `(?:/` + part + `)+@sha(?:256:[a-f\d]{64}|384:[a-f\d]{96}|512:[a-f\d]{128})$`)
})

func podNetwork(spec cursor) {
	network := spec.get("podNetwork")
	switch {
	case !network.knownSet():
	case !spec.enabled(features.NetworkIsolatedPods):
		network.forbid("while the feature gate NetworkIsolatedPods is off")
	case spec.get("hostNetwork").isTrue():
		network.forbid("when hostNetwork is true")
	case network.text() == "Isolated":
		eachContainer(spec, withoutNetwork)
	}
}

func withoutNetwork(container cursor) {
	const condition = `when podNetwork is "Isolated"`
	for _, handler := range [...]cursor{
		container.get("livenessProbe"), container.get("readinessProbe"), container.get("startupProbe"),
		container.get("lifecycle", "postStart"), container.get("lifecycle", "preStop"),
	} {
		for _, action := range [...]string{"httpGet", "tcpSocket", "grpc"} {
			handler.get(action).forbid(condition)
		}
	}
	container.get("ports").each(within("hostPort", forbidden(condition)))
}

func cgroups(spec cursor) {
	eachContainer(spec, func(c cursor) {
		if c.value.Get("hostCgroupNamespace") == nil && c.value.Dig("securityContext", "cgroupOptions") == nil {
			return
		}
		onHost, options := c.get("hostCgroupNamespace"), c.get("securityContext", "cgroupOptions")
		hasOwnUsers, isPrivileged := spec.get("hostUsers").isFalse(), c.get("securityContext", "privileged").isTrue()
		switch mode := options.get("mountMode"); {
		case isWindows(spec):
			onHost.forbid(`when os.name is "windows"`)
			options.forbid(`when os.name is "windows"`)
		case onHost.isTrue() && hasOwnUsers:
			onHost.must("false when hostUsers is false")
		case mode.text() == "ReadOnly":
			mode.expect(!isPrivileged, `"ReadWrite" in a privileged container`)
		case mode.text() == "ReadWrite":
			mode.expect(!onHost.isTrue() || isPrivileged, `"ReadOnly" with hostCgroupNamespace, unless the container is privileged`)
			mode.expect(!hasOwnUsers || !spec.get("hostNetwork").isTrue(), `"ReadOnly" when hostUsers is false and hostNetwork is true`)
		}
	})
}

func privilegedProfiles(spec cursor) {
	eachContainer(spec, within("securityContext", func(context cursor) {
		profile := context.get("seccompProfile")
		if !profile.isSet() {
			profile = spec.get("securityContext", "seccompProfile")
		}
		if profile.get("type").text() == "OCI" {
			context.may("privileged", func(c cursor) { c.expect(!c.isTrue(), `false with a seccomp profile of the type "OCI"`) })
		}
	}))
}
