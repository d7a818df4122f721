package server

import (
	"regexp"
	"slices"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
)

var podSecurityLevels = []string{"privileged", "baseline", "restricted"}

var podSecurityVersion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(latest|v1\.(0|[1-9][0-9]*))$`) })

// checkPodSecurityLabels reports a level or a version that Pod Security does not know.
// Every server refuses such a Namespace, so this needs no Admission.
func (e *exchange) checkPodSecurityLabels() {
	for _, mode := range [...]string{"enforce", "audit", "warn"} {
		key := "pod-security.kubernetes.io/" + mode
		if level := e.object.Dig("metadata", "labels", key); level.Kind() == tree.String && !slices.Contains(podSecurityLevels, level.Text()) {
			finding := e.found.Errorf(diag.CodePodSecurity, `is %s, but must be one of "privileged", "baseline", "restricted"`, level.Show()).
				Below(diag.Key("metadata"), diag.Key("labels"), diag.Key(key))
			if !level.IsSensitive() {
				finding.Suggest(suggest.Closest(level.Text(), slices.Values(podSecurityLevels)))
			}
		}
		key += "-version"
		if version := e.object.Dig("metadata", "labels", key); version.Kind() == tree.String && !podSecurityVersion().MatchString(version.Text()) {
			e.found.Errorf(diag.CodePodSecurity, `is %s, but must be "latest" or a release like "v1.34"`, version.Show()).
				Below(diag.Key("metadata"), diag.Key("labels"), diag.Key(key))
		}
	}
}
