package rules

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/morphcheck/morphcheck/internal/kinds/exclusive"
	"github.com/morphcheck/morphcheck/internal/server/features"
)

func environmentRules(t table) {
	t.add("core.v1.EnvVar", required("name", envName), whole(atMostOne(exclusive.Fields("EnvVar")...)))
	older := exactlyOne("fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef")
	newer := exactlyOne(exclusive.Fields("EnvVarSource")...)
	t.add("core.v1.EnvVarSource",
		optional("fieldRef", within("fieldPath", podField("metadata.name", "metadata.namespace", "metadata.uid", "spec.nodeName",
			"spec.serviceAccountName", "status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs"))),
		whole(func(c cursor) {
			if c.enabled(features.EnvFiles) {
				newer(c)
			} else {
				older(c)
			}
		}))
	t.add("core.v1.ConfigMapKeySelector core.v1.SecretKeySelector", required("name", subdomain), required("key", dataKey))
	t.add("core.v1.FileKeySelector", required("key", printableName), required("volumeName", dnsLabel), required("path", noBacksteps))
	t.add("core.v1.EnvFromSource", optional("prefix", envName), whole(exactlyOne("configMapRef", "secretRef")))
	t.add("core.v1.ConfigMapEnvSource core.v1.SecretEnvSource", required("name", func(c cursor) {
		if !isSubdomain(asPrefix(c.text())) {
			subdomain(c)
		}
	}))
	t.add("core.v1.ObjectFieldSelector", optional("apiVersion", oneOf("v1")), required("fieldPath"))
	t.add("core.v1.ResourceFieldSelector", required("resource", exposedResource), whole(divisor))
}

func printableName(c cursor) {
	c.expect(len(validation.IsRelaxedEnvVarName(c.text())) == 0, `printable ASCII without "="`)
}

func envName(c cursor) {
	if !c.enabled(features.RelaxedEnvironmentVariableValidation) {
		c.waivable("variable name", func(c cursor) {
			c.expect(len(validation.IsEnvVarName(c.text())) == 0, `letters, digits, "_", "-" and ".", not starting with a digit`)
		})
	}
	printableName(c)
}

// environmentFiles checks that each file of variables is in an emptyDir volume.
func environmentFiles(spec cursor) {
	eachContainer(spec, func(c cursor) {
		for i, variable := range c.value.Get("env").Items() {
			if variable.Dig("valueFrom", "fileKeyRef") != nil {
				c.get("env").item(i).get("valueFrom", "fileKeyRef").may("volumeName", func(name cursor) { emptyDirName(name, spec) })
			}
		}
	})
}

func emptyDirName(name, spec cursor) {
	var scratch textSet
	for _, volume := range spec.get("volumes").items() {
		hasNoSource := volume.len() == 1
		if hasNoSource || volume.get("emptyDir").isSet() {
			scratch.repeats(volume.get("name").text())
		}
	}
	scratch.refer(name, "the name of one of the pod's emptyDir volumes")
}

// podField is a path of the downward API: one of these, or a single label or annotation.
func podField(paths ...string) check {
	return func(c cursor) {
		field, rest, subscripted := strings.Cut(c.text(), "['")
		key, closed := strings.CutSuffix(rest, "']")
		switch {
		case field == "spec.host" && !subscripted && slices.Contains(paths, "spec.nodeName"): // its old name
		case closed && field == "metadata.labels":
			c.expect(isQualifiedName(key), "a path with a valid label key")
		case closed && field == "metadata.annotations":
			c.expect(isQualifiedName(strings.ToLower(key)), "a path with a valid annotation key")
		case !slices.Contains(paths, c.text()):
			c.among(append(slices.Clip(paths), "metadata.labels['KEY']", "metadata.annotations['KEY']")...)
		}
	}
}

func exposedResource(c cursor) {
	if !strings.HasPrefix(c.text(), "limits."+hugePages) && !strings.HasPrefix(c.text(), "requests."+hugePages) {
		c.among("limits.cpu", "limits.memory", "limits.ephemeral-storage", "requests.cpu", "requests.memory", "requests.ephemeral-storage")
	}
}

func divisor(selector cursor) {
	selector.may("divisor", func(c cursor) {
		amount := c.quantity()
		switch unit := amount.String(); {
		case unit == "0" || unit == "1":
		case strings.HasSuffix(selector.get("resource").text(), "s.cpu"):
			c.expect(unit == "1m", "1 or 1m for cpu")
		default:
			c.expect(slices.Contains([]string{"1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"}, unit),
				"1, or one of a unit such as 1k, 1Mi or 1Gi")
		}
	})
}
