package rules

import (
	"strings"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// Seccomp and AppArmor profiles were annotations before they were fields. The server still checks both.
const (
	appArmorAnnotation      = "container.apparmor.security.beta.kubernetes.io/"
	podSeccompAnnotation    = "seccomp.security.alpha.kubernetes.io/pod"
	seccompAnnotationPrefix = "container.seccomp.security.alpha.kubernetes.io/"
)

func seccompAnnotation(c cursor) {
	if profile, local := strings.CutPrefix(c.text(), "localhost/"); local {
		c.expect(!strings.HasPrefix(profile, "/"), `"localhost/" and a relative path`)
		noBacksteps(c)
	} else {
		c.among("runtime/default", "docker/default", "unconfined", "localhost/PROFILE")
	}
}

func appArmorAnnotations(pod cursor) {
	annotations := pod.get("metadata", "annotations")
	var containers *textSet
	for _, field := range annotations.value.Fields() {
		name, found := strings.CutPrefix(field.Key, appArmorAnnotation)
		if !found {
			continue
		}
		if containers == nil {
			containers = allContainerNames(pod.get("spec"))
		}
		annotations.get(field.Key).try(func(c cursor) {
			if !strings.HasPrefix(c.text(), "localhost/") {
				c.among("", "runtime/default", "unconfined", "localhost/PROFILE")
			}
			if !containers.has(name) {
				c.key().errorf("names the container %s, which the pod does not have", tree.Quote(name))
			}
		})
	}
}

// containerAnnotation returns a pod's annotation whose key is a prefix and the container's name.
func containerAnnotation(pod, container cursor, prefix string) (cursor, bool) {
	name := container.get("name").text()
	for _, field := range pod.value.Dig("metadata", "annotations").Fields() {
		if rest, found := strings.CutPrefix(field.Key, prefix); found && rest == name {
			return pod.get("metadata", "annotations", field.Key), true
		}
	}
	return pod, false
}

// hasProfileAnnotations spares most pods a search for each container.
func hasProfileAnnotations(pod cursor) bool {
	for _, field := range pod.value.Dig("metadata", "annotations").Fields() {
		if strings.HasPrefix(field.Key, appArmorAnnotation) || strings.HasPrefix(field.Key, seccompAnnotationPrefix) || field.Key == podSeccompAnnotation {
			return true
		}
	}
	return false
}

// profileAnnotation returns the annotation's value that says the same as a profile.
func profileAnnotation(profile cursor) string {
	switch profile.get("type").text() {
	case "Localhost":
		return "localhost/" + profile.get("localhostProfile").text()
	case "RuntimeDefault":
		return "runtime/default"
	case "Unconfined":
		return "unconfined"
	}
	return ""
}

// profilesMatchAnnotations checks a Pod, or a template of one.
func profilesMatchAnnotations(pod cursor) {
	if !hasProfileAnnotations(pod) {
		return
	}
	spec := pod.get("spec")
	matchProfile(spec.get("securityContext", "seccompProfile"), pod.get("metadata", "annotations", podSeccompAnnotation))
	eachContainer(spec, func(container cursor) {
		if annotation, found := containerAnnotation(pod, container, seccompAnnotationPrefix); found {
			matchProfile(container.get("securityContext", "seccompProfile"), annotation)
		}
		annotation, found := containerAnnotation(pod, container, appArmorAnnotation)
		switch own := container.get("securityContext", "appArmorProfile"); {
		case !found || isWindows(spec):
		case own.isSet():
			matchProfile(own, annotation)
		case !pod.isPod() || !becomesProfile(annotation.text()):
			matchProfile(spec.get("securityContext", "appArmorProfile"), annotation)
		}
	})
}

// becomesProfile reports whether the server copies a Pod's AppArmor annotation into the container.
func becomesProfile(annotation string) bool {
	name, local := strings.CutPrefix(annotation, "localhost/")
	return name != "" && (!local || strings.TrimSpace(name) == name)
}

func matchProfile(profile, annotation cursor) {
	if !profile.isSet() || !annotation.exists() {
		return
	}
	wanted, found := profileAnnotation(profile), annotation.text()
	if found == wanted || found == "docker/default" && wanted == "runtime/default" {
		return
	}
	field := profile.get("type")
	if field.text() == "Localhost" && strings.HasPrefix(found, "localhost/") {
		field = profile.get("localhostProfile")
	}
	field.errorf("is %s, but the annotation %s says %s", field.show(), annotation.name(), annotation.show()).WithHelp("remove the annotation")
}
