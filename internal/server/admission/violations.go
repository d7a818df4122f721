package admission

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	psa "k8s.io/pod-security-admission/api"
	psapolicy "k8s.io/pod-security-admission/policy"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// violation is a failed check of Pod Security, at a path in the pod.
type violation struct {
	path diag.Path
	text string
}

func newViolation(result psapolicy.CheckResult, path diag.Path) violation {
	return violation{path, tree.Shorten(result.ForbiddenReason+" ("+result.ForbiddenDetail+")", 400)}
}

var libraryChecks = sync.OnceValue(psapolicy.DefaultChecks)

// fields names what a check reads, in a pod's spec and in a container. The library's
// answers have no paths.
type fields struct{ pod, container string }

func inBoth(field string) fields {
	return fields{"securityContext." + field, "securityContext." + field}
}

var checkedFields = map[psapolicy.CheckID]fields{
	"allowPrivilegeEscalation":   {container: "securityContext.allowPrivilegeEscalation"},
	"appArmorProfile":            inBoth("appArmorProfile"),
	"capabilities_baseline":      {container: "securityContext.capabilities.add"},
	"capabilities_restricted":    {container: "securityContext.capabilities"},
	"hostNamespaces":             {pod: "hostNetwork hostPID hostIPC"},
	"hostPathVolumes":            {pod: "volumes"},
	"hostPorts":                  {container: "ports"},
	"hostProbesAndHostLifecycle": {container: "livenessProbe readinessProbe startupProbe lifecycle"},
	"privileged":                 {container: "securityContext.privileged"},
	"procMount":                  {container: "securityContext.procMount"},
	"restrictedVolumes":          {pod: "volumes"},
	"runAsNonRoot":               inBoth("runAsNonRoot"),
	"runAsUser":                  inBoth("runAsUser"),
	"seLinuxOptions":             inBoth("seLinuxOptions"),
	"seccompProfile_baseline":    inBoth("seccompProfile"),
	"seccompProfile_restricted":  inBoth("seccompProfile"),
	"sysctls":                    {pod: "securityContext.sysctls"},
	"windowsHostProcess":         inBoth("windowsOptions.hostProcess"),
}

// locate finds the parts of a pod that fail a check, by running it on each alone:
// the annotations, the pod's own fields, each volume and each container. A part
// in which the check would read an unknown value is passed over.
func (p *pod) locate(read fields, check psapolicy.CheckPodFn, whole corev1.PodSpec) []violation {
	var all []violation
	try := func(metadata *metav1.ObjectMeta, spec corev1.PodSpec, path ...diag.Step) {
		if result := check(metadata, &spec); !result.Allowed {
			all = append(all, newViolation(result, path))
		}
	}
	spec, bare, none := p.value.Get("spec"), whole, &metav1.ObjectMeta{}
	bare.Containers, bare.InitContainers, bare.EphemeralContainers, bare.Volumes = nil, nil, nil, nil
	if !dig(p.value, "metadata", "annotations").HasUnknown() {
		try(&p.typed.ObjectMeta, corev1.PodSpec{OS: whole.OS}, keys("metadata.annotations")...)
	}
	if read.pod == "volumes" {
		for i, volume := range whole.Volumes {
			if written := spec.Get("volumes").Items()[i]; !written.IsUnknown() && !written.IsOpen() && !hasUnknownSource(written) {
				try(none, corev1.PodSpec{Volumes: []corev1.Volume{volume}}, diag.Key("spec"), diag.Key("volumes"), diag.Index(i))
			}
		}
		return all
	}
	path, known := firstSet(spec, read.pod)
	if !known || dig(spec, "os").HasUnknown() {
		return all
	}
	if try(none, bare, append(keys("spec"), path...)...); len(all) > 0 {
		return all
	}
	ephemeral := make([]corev1.Container, len(whole.EphemeralContainers))
	for i, container := range whole.EphemeralContainers {
		ephemeral[i] = corev1.Container(container.EphemeralContainerCommon)
	}
	for list, containers := range [...][]corev1.Container{whole.InitContainers, whole.Containers, ephemeral} {
		for i := range containers {
			if path, known := firstSet(spec.Get(containerLists[list]).Items()[i], read.container); known {
				bare.Containers = containers[i : i+1]
				try(none, bare, slices.Concat(diag.Path{diag.Key("spec"), diag.Key(containerLists[list]), diag.Index(i)}, path)...)
			}
		}
	}
	return all
}

func hasUnknownSource(volume *tree.Value) bool {
	return slices.ContainsFunc(volume.Fields(), func(field tree.Field) bool { return field.Key != "name" && field.Value.IsUnknown() })
}

// firstSet returns the path of the first of some fields that is set, or else of the
// first. It reports false if one of them holds an unknown value.
func firstSet(holder *tree.Value, names string) (path diag.Path, known bool) {
	for _, name := range slices.Backward(strings.Fields(names)) {
		value := dig(holder, strings.Split(name, ".")...)
		if value.HasUnknown() {
			return nil, false
		}
		if value != nil || path == nil {
			path = keys(name)
		}
	}
	return path, true
}

// cgroupViolations checks the fields that are newer than the library's types. They break each version of their level.
func (p *pod) cgroupViolations(level psa.Level) []violation {
	var all []violation
	for _, list := range containerLists {
		for i, container := range p.value.Dig("spec", list).Items() {
			refuse := func(reason, field, value string) {
				path := append(diag.Path{diag.Key("spec"), diag.Key(list), diag.Index(i)}, keys(field)...)
				all = append(all, violation{path, fmt.Sprintf("%s (container %s must not set %s=%s)", reason, container.Get("name").Show(), field, value)})
			}
			if level != psa.LevelPrivileged && container.Get("hostCgroupNamespace").IsTrue() {
				refuse("host namespaces", "hostCgroupNamespace", "true")
			}
			if level == psa.LevelRestricted && container.Dig("securityContext", "cgroupOptions", "mountMode").Text() == "ReadWrite" {
				refuse("cgroupOptions", "securityContext.cgroupOptions.mountMode", "ReadWrite")
			}
		}
	}
	return all
}
