package rules

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/morphcheck/morphcheck/diag"
)

// steps reads keys with dots between them. "0" is an item.
func steps(text string) diag.Path {
	var path diag.Path
	for key := range strings.SplitSeq(text, ".") {
		if key == "0" {
			path = append(path, diag.Index(0))
		} else {
			path = append(path, diag.Key(key))
		}
	}
	return path
}

func TestRequired(t *testing.T) {
	deployment := kindOf(t, "1.34", "apps/v1", "Deployment")
	for field, want := range map[string]bool{
		"spec.selector":                                       true,
		"spec.replicas":                                       false,
		"spec.template.spec.containers.0.image":               true,
		"spec.template.spec.containers.0.command":             false,
		"spec.template.spec.volumes.0.configMap.name":         true,
		"spec.template.spec.dnsConfig":                        false, // only with one dnsPolicy
		"spec.template.spec.containers.0.env.0.valueFrom":     false,
		"spec.template.spec.containers.0.ports.0.protocol":    false,
		"spec.template.spec.containers.0.volumeMounts.0.name": true,
	} {
		assert.Equal(t, want, Required(deployment, steps(field)), field)
	}
}

func TestImmutable(t *testing.T) {
	const mutable = "mutable"
	for _, row := range []struct{ release, kind, field, want string }{
		{"1.34", "apps/v1 Deployment", "spec.selector.matchLabels", ""},
		{"1.34", "apps/v1 Deployment", "spec", mutable},
		{"1.34", "apps/v1 Deployment", "spec.replicas", mutable},
		{"1.34", "apps/v1 Deployment", "metadata.annotations", mutable},
		{"1.32", "apps/v1 StatefulSet", "spec.revisionHistoryLimit", ""},
		{"1.33", "apps/v1 StatefulSet", "spec.revisionHistoryLimit", mutable},
		{"1.34", "v1 Pod", "spec.containers.0.command", ""},
		{"1.34", "v1 Pod", "spec.containers.0.image", mutable},
		{"1.34", "v1 Pod", "spec.containers", mutable},
		{"1.34", "v1 ConfigMap", "data", "once immutable is true"},
	} {
		apiVersion, kind, _ := strings.Cut(row.kind, " ")
		limit, found := Immutable(kindOf(t, row.release, apiVersion, kind), steps(row.field))
		if !found {
			limit = mutable
		}
		assert.Equal(t, row.want, limit, "%v", row)
	}
}
