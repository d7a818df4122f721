package span

import (
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// successor returns the apiVersion that replaces a removed one, unless the same text means something else there.
func successor(object *tree.Value, found diag.Diagnostic) string {
	_, replacement, _ := strings.Cut(found.Message, "; use ")
	newer, kind, _ := strings.Cut(replacement, " ")
	if kind != object.Get("kind").Text() || changesMeaning(object) {
		return ""
	}
	return newer
}

// changesMeaning holds the changes in Kubernetes' guide to deprecated APIs that no check
// would notice, and that alter what an object does. One that only tunes a limit is not among them.
func changesMeaning(object *tree.Value) bool {
	apiVersion, spec := object.Get("apiVersion").Text(), object.Get("spec")
	switch object.Get("kind").Text() {
	case "PodDisruptionBudget": // an empty selector matched no pod, and now matches all
		selector := spec.Get("selector")
		return !selector.IsNull() && selector.Get("matchLabels").Len()+selector.Get("matchExpressions").Len() == 0
	case "DaemonSet": // here and below, the default was OnDelete
		return apiVersion == "extensions/v1beta1" && spec.Dig("updateStrategy", "type").IsNull()
	case "StatefulSet":
		return apiVersion == "apps/v1beta1" && spec.Dig("updateStrategy", "type").IsNull()
	case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration": // the defaults were Ignore and Exact
		return slices.ContainsFunc(object.Get("webhooks").Items(), func(webhook *tree.Value) bool {
			return webhook.Get("failurePolicy").IsNull() || webhook.Get("matchPolicy").IsNull()
		})
	case "CustomResourceDefinition": // unknown fields were kept by default
		return spec.Get("preserveUnknownFields").IsNull()
	case "PriorityLevelConfiguration": // 0 shares meant the default
		shares, isWritten := spec.Dig("limited", "nominalConcurrencyShares").Int()
		return isWritten && shares == 0
	}
	return false
}
