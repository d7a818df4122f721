package admission

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	psa "k8s.io/pod-security-admission/api"
	psapolicy "k8s.io/pod-security-admission/policy"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// templatePath returns where a kind has a pod's metadata and spec.
func templatePath(kind *kinds.Kind) (path diag.Path, found bool) {
	switch {
	case !kind.Builtin:
		return nil, false
	case kind.Kind == "Pod":
		return nil, true
	case kind.Kind == "PodTemplate":
		return keys("template"), true
	case kind.Kind == "CronJob":
		return keys("spec.jobTemplate.spec.template"), true
	}
	return keys("spec.template"), slices.Contains([]string{"Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "Job"}, kind.Kind)
}

func keys(dotted string) diag.Path {
	var path diag.Path
	for key := range strings.SplitSeq(dotted, ".") {
		path = append(path, diag.Key(key))
	}
	return path
}

func (c *Controller) checkPodSecurity(found *findings.Collector, r *request) {
	path, hasPods := templatePath(r.kind)
	if !hasPods || r.kind.Kind == "Pod" && r.old != nil && slices.Equal(images(r.object), images(r.old)) {
		return // the server looks at a Pod again only when an image changes
	}
	levels, known := c.levelsOf(r)
	if !known || levels.Enforce.Level == psa.LevelPrivileged && levels.Warn.Level == psa.LevelPrivileged {
		return
	}
	p, decodes := decodePod(valueAt(r.object, path))
	if !decodes {
		return // the stages before have said why
	}
	reported := map[string]bool{}
	report := func(level psa.LevelVersion, isEnforced bool) {
		for _, v := range p.violations(level, r.kind.Minor) {
			if key := v.path.String(); !reported[key] {
				reported[key] = true
				finding := found.Warnf(diag.CodePodSecurity, "violates Pod Security %q: %s", level, v.text).Below(path...).Below(v.path...)
				if isEnforced {
					finding.Severity = diag.Error
					finding.WithHelp(enforcementHelp(r))
				}
			}
		}
	}
	report(levels.Enforce, r.kind.Kind != "PodTemplate")
	if levels.Warn != levels.Enforce {
		report(levels.Warn, false)
	}
}

func enforcementHelp(r *request) string {
	if r.kind.Kind == "Pod" {
		return "the namespace " + r.namespaceName.Show() + " enforces this level"
	}
	return "the namespace " + r.namespaceName.Show() + " enforces this level, so the server would store the " + r.kind.Kind + " but refuse its pods"
}

// levelsOf reads the Namespace's labels. A misspelt one is reported on the Namespace.
func (c *Controller) levelsOf(r *request) (levels psa.Policy, known bool) {
	labels, all := map[string]string{}, r.namespaceLabels()
	for _, key := range [...]string{psa.EnforceLevelLabel, psa.EnforceVersionLabel, psa.WarnLevelLabel, psa.WarnVersionLabel} {
		if label := dig(all, key); label.IsUnknown() {
			return levels, false
		} else if label != nil {
			labels[key] = label.Text()
		}
	}
	lax := psa.LevelVersion{Level: psa.LevelPrivileged, Version: psa.LatestVersion()}
	levels, misspelt := psa.PolicyToEvaluate(labels, psa.Policy{Enforce: psa.LevelVersion{Level: c.defaultLevel, Version: lax.Version}, Audit: lax, Warn: lax})
	return levels, len(misspelt) == 0
}

func images(pod *tree.Value) []string {
	var all []string
	for _, list := range containerLists {
		for _, container := range pod.Dig("spec", list).Items() {
			all = append(all, container.Get("image").Text())
		}
	}
	return all
}

var containerLists = [...]string{"initContainers", "containers", "ephemeralContainers"}

// pod is a template in both forms. The typed one lacks what is unknown.
type pod struct {
	value *tree.Value
	typed corev1.PodTemplateSpec
}

func decodePod(template *tree.Value) (*pod, bool) {
	p := &pod{value: template}
	if template.HasUnknown() {
		template = template.WithUnknownsAs(tree.NewNull(tree.Pos{}))
	}
	fields, isObject := template.ToGo().(map[string]any)
	return p, isObject && runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &p.typed) == nil
}

// The releases in which the standards changed, after that of the library.
const (
	userNamespacesRelaxSince = 35
	moreSysctlsSince         = 37
)

// checksOf returns the library's checks for a level, each in the form that it has in a version.
func checksOf(level psa.Level, version psa.Version) map[psapolicy.CheckID]psapolicy.VersionedCheck {
	checks := map[psapolicy.CheckID]psapolicy.VersionedCheck{}
	for _, check := range libraryChecks() {
		for _, form := range check.Versions {
			if psa.CompareLevels(check.Level, level) <= 0 && !version.Older(form.MinimumVersion) {
				checks[check.ID] = form
			}
		}
	}
	for _, form := range checks {
		for _, weaker := range form.OverrideCheckIDs {
			delete(checks, weaker)
		}
	}
	return checks
}

func (p *pod) violations(level psa.LevelVersion, minor int) []violation {
	version := level.Version
	if server := psa.MajorMinorVersion(1, minor); server.Older(version) {
		version = server
	}
	spec := p.typed.Spec
	if context := spec.SecurityContext; context != nil && version.Minor() >= moreSysctlsSince {
		spec.SecurityContext = context.DeepCopy()
		spec.SecurityContext.Sysctls = slices.DeleteFunc(spec.SecurityContext.Sysctls, func(sysctl corev1.Sysctl) bool {
			return sysctl.Name == "net.ipv4.tcp_slow_start_after_idle" || sysctl.Name == "net.ipv4.tcp_notsent_lowat"
		})
	}
	hostUsers := dig(p.value, "spec", "hostUsers")
	hasOwnUsers := version.Minor() >= userNamespacesRelaxSince && hostUsers != nil && !hostUsers.IsTrue()
	var all []violation
	for id, check := range checksOf(level.Level, version) {
		isRelaxed := id == "runAsNonRoot" || id == "runAsUser" || id == "procMount" && level.Level == psa.LevelBaseline
		result := check.CheckPod(&p.typed.ObjectMeta, &spec)
		if result.Allowed || isRelaxed && hasOwnUsers {
			continue
		}
		located := p.locate(checkedFields[id], check.CheckPod, spec)
		if len(located) == 0 && !p.value.HasUnknown() { // such as an annotation that names a container
			located = []violation{newViolation(result, nil)}
		}
		all = append(all, located...)
	}
	all = append(all, p.cgroupViolations(level.Level)...)
	slices.SortFunc(all, func(a, b violation) int { return strings.Compare(a.text, b.text) })
	return all
}
