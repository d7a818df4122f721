package rules

import (
	"strings"
	"unicode/utf8"

	"github.com/morphcheck/morphcheck/internal/server/features"
)

func securityRules(t table) {
	t.add("core.v1.PodSecurityContext core.v1.SecurityContext", optional("runAsUser", unixID), optional("runAsGroup", unixID))
	t.add("core.v1.PodSecurityContext", optional("fsGroup", unixID), optional("supplementalGroups", each(unixID)),
		optional("sysctls", unique("name")), optional("seLinuxChangePolicy", seLinuxChangePolicy))
	t.add("core.v1.SecurityContext", optional("procMount").gated(features.ProcMountType), whole(privilegeEscalation))
	t.add("core.v1.Sysctl", required("name", maxLength(253), sysctlName))
	t.add("core.v1.SeccompProfile", optional("localhostProfile", relativePath))
	t.add("core.v1.AppArmorProfile", optional("localhostProfile", notEmpty, trimmed, maxLength(4095)))
	t.add("core.v1.SeccompProfile core.v1.AppArmorProfile", required("type"), whole(modesOf("SeccompProfile")))
	t.add("core.v1.WindowsSecurityContextOptions", optional("gmsaCredentialSpecName", subdomain),
		optional("gmsaCredentialSpec", notEmpty, maxLength(64<<10)), optional("runAsUserName", notEmpty, windowsUser))
}

func seLinuxChangePolicy(c cursor) {
	c.among("Recursive", "MountOption")
	if !c.enabled(features.SELinuxMount) {
		c.waivable("SELinux mount option", func(c cursor) { c.among("Recursive") })
	}
}

func privilegeEscalation(context cursor) {
	if allow := context.get("allowPrivilegeEscalation"); allow.isFalse() {
		allow.expect(!context.get("privileged").isTrue(), "true, or left out, when privileged is true")
		allow.expect(!context.get("capabilities", "add").has("CAP_SYS_ADMIN"), "true, or left out, when CAP_SYS_ADMIN is added")
	}
}

func sysctlName(c cursor) {
	for part := range strings.SplitSeq(strings.ReplaceAll(c.text(), "/", "."), ".") {
		valid := part != "" && isLowerOrDigit(part[0]) && isLowerOrDigit(part[len(part)-1]) &&
			strings.Trim(part, "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
		c.expect(valid, `a kernel parameter such as "net.core.somaxconn"`)
	}
}

func windowsUser(c cursor) {
	domain, user, hasDomain := strings.Cut(c.text(), `\`)
	if !hasDomain {
		domain, user = "", domain
	}
	control := strings.ContainsFunc(c.text(), func(r rune) bool { return r < ' ' || r == 0x7f })
	c.expect(!control && (!hasDomain || isWindowsDomain(domain)) && len(user) <= 104 && strings.Trim(user, ". ") != "" &&
		!strings.ContainsAny(user, `"/\:;|=,+*?<>@[]`), `a Windows user name, as USER or DOMAIN\USER`)
}

// isWindowsDomain reports whether a text is a NetBIOS name, or a DNS name in any case.
func isWindowsDomain(text string) bool {
	if text != "" && text[0] != '.' && utf8.RuneCountInString(text) <= 15 && !strings.ContainsAny(text, `\/:*?"<>|`) {
		return true
	}
	for label := range strings.SplitSeq(text, ".") {
		if !plainWord(label, isAlphanumeric, "-") {
			return false
		}
	}
	return len(text) < 256
}

func isWindows(spec cursor) bool { return spec.get("os", "name").text() == "windows" }

// podSecurity checks the settings that span a pod and its containers.
func podSecurity(spec cursor) {
	spec.try(func(spec cursor) {
		if share := spec.get("shareProcessNamespace"); share.isTrue() && spec.get("hostPID").isTrue() {
			share.must("false when hostPID is true")
		}
	})
	spec.waivable("host sysctls", hostSysctls)
	spec.try(hostProcess)
	spec.try(operatingSystem)
	spec.try(userNamespace)
}

func hostSysctls(spec cursor) {
	spec.get("securityContext", "sysctls").each(func(sysctl cursor) {
		name := sysctl.get("name")
		switch text := strings.ReplaceAll(name.text(), "/", "."); {
		case strings.HasPrefix(text, "net."):
			name.expect(!spec.get("hostNetwork").isTrue(), "outside the network's parameters when hostNetwork is true")
		case text == "kernel.sem" || strings.HasPrefix(text, "kernel.shm") || strings.HasPrefix(text, "kernel.msg") || strings.HasPrefix(text, "fs.mqueue."):
			name.expect(!spec.get("hostIPC").isTrue(), "outside the IPC parameters when hostIPC is true")
		}
	})
}

func userNamespace(spec cursor) {
	if !spec.get("hostUsers").isFalse() {
		if !spec.enabled(features.ProcMountType) {
			return
		}
		eachContainer(spec, func(c cursor) {
			mount := c.get("securityContext", "procMount")
			mount.expect(mount.text() != "Unmasked", `"Default" unless the pod's hostUsers is false`)
		})
		return
	}
	const condition = "when hostUsers is false"
	spec.get("hostPID").forbid(condition)
	spec.get("hostIPC").forbid(condition)
	if !spec.enabled(features.UserNamespacesHostNetworkSupport) {
		spec.get("hostNetwork").forbid(condition)
	}
	if spec.since(userNamespaceDevices) {
		eachContainer(spec, waivable("devices in a user namespace", within("volumeDevices", forbidden(condition))))
	}
}

// hostProcess checks that a pod's containers are all Windows host processes, or none is.
func hostProcess(spec cursor) {
	forPod := spec.get("securityContext", "windowsOptions", "hostProcess")
	var hosted, all int
	for _, list := range [...]string{"containers", "initContainers"} {
		for _, c := range spec.get(list).items() {
			own := c.get("securityContext", "windowsOptions", "hostProcess")
			if own.isSet() && forPod.isSet() && own.isTrue() != forPod.isTrue() {
				own.must("the same as the pod's hostProcess")
				return
			}
			if all++; own.isTrue() || forPod.isTrue() {
				hosted++
			}
		}
	}
	switch network := spec.get("hostNetwork"); {
	case hosted == 0:
	case hosted < all:
		spec.get("containers").errorf("must all have hostProcess set, or none of them")
	case !network.isTrue():
		network.must("true in a pod of hostProcess containers")
	}
}

func operatingSystem(spec cursor) {
	forbidAll := func(c cursor, condition string, fields ...string) {
		for _, field := range fields {
			c.get(field).forbid(condition)
		}
	}
	switch spec.get("os", "name").text() {
	case "linux":
		const condition = `when os.name is "linux"`
		spec.get("securityContext", "windowsOptions").forbid(condition)
		eachContainer(spec, func(c cursor) { c.get("securityContext", "windowsOptions").forbid(condition) })
	case "windows":
		const condition = `when os.name is "windows"`
		forbidAll(spec, condition, "hostPID", "hostIPC", "shareProcessNamespace", "hostUsers", "resources")
		context := spec.get("securityContext")
		forbidAll(context, condition, "appArmorProfile", "seLinuxOptions", "seccompProfile", "fsGroup", "fsGroupChangePolicy",
			"sysctls", "runAsUser", "runAsGroup", "supplementalGroupsPolicy", "seLinuxChangePolicy")
		context.get("supplementalGroups").forbidEvenEmpty(condition)
		eachContainer(spec, func(c cursor) {
			c.get("resources", "limits", "swap").forbid(condition)
			forbidAll(c.get("securityContext"), condition, "appArmorProfile", "seLinuxOptions", "seccompProfile", "capabilities",
				"readOnlyRootFilesystem", "privileged", "allowPrivilegeEscalation", "procMount", "runAsUser", "runAsGroup")
		})
	}
}
