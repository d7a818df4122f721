// Package exclusive says which fields of an object cannot stand together, such as a
// probe's handlers. The rules of built-in kinds refuse an object that has two of them,
// and a plan removes the one that a manifest's choice displaces.
package exclusive

import (
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/kinds"
)

// alternatives holds, by the last part of a built-in definition's name, the fields of
// which an object may have only one.
var alternatives = map[string][]string{
	"Probe":                   {"exec", "httpGet", "tcpSocket", "grpc"},
	"LifecycleHandler":        {"exec", "httpGet", "tcpSocket", "sleep"},
	"EnvVar":                  {"value", "valueFrom"},
	"EnvVarSource":            {"fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef"},
	"VolumeMount":             {"subPath", "subPathExpr"},
	"PodResourceClaim":        {"resourceClaimName", "resourceClaimTemplateName"},
	"PodDisruptionBudgetSpec": {"minAvailable", "maxUnavailable"},
	"IngressBackend":          {"service", "resource"},
	"ServiceBackendPort":      {"number", "name"},
	"WebhookClientConfig":     {"service", "url"},
}

// Fields returns the alternatives of a built-in definition such as "Probe", or nil.
func Fields(definition string) []string { return slices.Clone(alternatives[definition]) }

// Choices returns the fields of which an object may have only one. A CRD says so with
// maxProperties, or with a oneOf whose branches each require one field.
func Choices(node *kinds.Node) []string {
	if node == nil {
		return nil
	}
	switch name, limits := Definition(node), node.Constraints; {
	case name == "Volume": // each release adds and drops sources
		return slices.DeleteFunc(slices.Collect(node.PropertyNames()), func(field string) bool { return field == "name" })
	case alternatives[name] != nil:
		return Fields(name)
	case limits == nil:
		return nil
	case limits.MaxProperties != nil && *limits.MaxProperties == 1:
		return slices.Collect(node.PropertyNames())
	}
	var choices []string
	for _, branch := range node.Constraints.OneOf {
		if len(branch.Required) != 1 {
			return nil
		}
		choices = append(choices, branch.Required[0])
	}
	return choices
}

// Mode is a field that an object may have only while its Selector has that Value.
type Mode struct{ Field, Selector, Value string }

var modes = map[string][]Mode{
	"SeccompProfile":                 {{"localhostProfile", "type", "Localhost"}},
	"AppArmorProfile":                {{"localhostProfile", "type", "Localhost"}},
	"ServiceSpec":                    {{"loadBalancerSourceRanges", "type", "LoadBalancer"}},
	"CustomResourceConversion":       {{"webhook", "strategy", "Webhook"}},
	"LimitResponse":                  {{"queuing", "type", "Queue"}},
	"PriorityLevelConfigurationSpec": {{"limited", "type", "Limited"}, {"exempt", "type", "Exempt"}},
}

// Modes returns the fields of a built-in definition that depend on another's value.
func Modes(definition string) []Mode { return slices.Clone(modes[definition]) }

// Definition returns "Probe" for the built-in io.k8s.api.core.v1.Probe, and "" for what is not built in.
func Definition(node *kinds.Node) string {
	if node == nil || !node.GoTyped {
		return ""
	}
	return node.Definition[strings.LastIndexByte(node.Definition, '.')+1:]
}
