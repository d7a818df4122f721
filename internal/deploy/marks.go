package deploy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// FluxMarks starts the labels and annotations by which an object speaks to Flux's kustomize-controller.
const FluxMarks = "kustomize.toolkit.fluxcd.io/"

// The ways in which Argo CD sends an object. A hook may have generateName, so none needs a name.
var (
	argoClientSide = client.Client{Name: "Argo CD's client-side apply", Operation: findings.Create, KeepsCopy: true}
	argoServerSide = client.Client{Name: "Argo CD's server-side apply", Operation: findings.Apply}
	argoReplace    = client.Client{Name: "Argo CD's replace", Operation: findings.Create}
)

// HasFluxMark reports whether an object has one of FluxMarks with a value, as a label or an annotation.
func HasFluxMark(manifest *tree.Value, name, value string) bool {
	metadata := manifest.Get("metadata")
	return strings.EqualFold(metadata.Dig("annotations", FluxMarks+name).Text(), value) || strings.EqualFold(metadata.Dig("labels", FluxMarks+name).Text(), value)
}

// SyncOptions are Argo CD's, such as "ServerSideApply=true". Of two of one name, the first counts.
type SyncOptions []string

// SyncOptionsOf returns those that an object has itself.
func SyncOptionsOf(manifest *tree.Value) SyncOptions {
	return strings.FieldsFunc(manifest.Dig("metadata", "annotations", "argocd.argoproj.io/sync-options").Text(), func(r rune) bool { return r == ',' || r == ' ' })
}

// Get returns the value of an option, or "".
func (o SyncOptions) Get(name string) string {
	for _, option := range o {
		if value, found := strings.CutPrefix(option, name+"="); found {
			return value
		}
	}
	return ""
}

// Deliver returns a delivery as the options change it.
func (o SyncOptions) Deliver(delivery render.Delivery) render.Delivery {
	switch {
	case o.Get("Replace") == "true":
		delivery.Client = &argoReplace
	case o.Get("ServerSideApply") == "true":
		delivery.Client = &argoServerSide
	case delivery.By == render.ArgoCD:
		delivery.Client = &argoClientSide
	}
	if o.Get("Force") == "true" {
		if delivery.Recreate = render.IfRefused; o.Get("Replace") == "true" {
			delivery.Recreate = render.Always
		}
	}
	delivery.MayLackSchema = delivery.MayLackSchema || o.Get("SkipDryRunOnMissingResource") == "true"
	return delivery
}

// IsHook reports whether Argo CD or Helm runs an object as a hook, which is deleted and created again each time.
func IsHook(manifest *tree.Value) bool {
	annotations := manifest.Dig("metadata", "annotations")
	hook := cmp.Or(annotations.Get("argocd.argoproj.io/hook").Text(), annotations.Get("helm.sh/hook").Text())
	return hook != "" && !slices.Contains([]string{"Skip", "crd-install"}, hook)
}

// IsKept reports whether an object has a mark that keeps a deployer from deleting it.
func IsKept(manifest *tree.Value) bool {
	return HasFluxMark(manifest, "prune", "disabled") || SyncOptionsOf(manifest).Get("Prune") == "false" ||
		manifest.Dig("metadata", "annotations", "helm.sh/resource-policy").Text() == "keep"
}

// WithFluxMarks returns a delivery as an object's marks for Flux change it.
func WithFluxMarks(manifest *tree.Value, delivery render.Delivery) render.Delivery {
	switch {
	case HasFluxMark(manifest, "ssa", "IfNotPresent"):
		delivery.Recreate = render.CreateOnly
	case HasFluxMark(manifest, "force", "enabled"):
		delivery.Recreate = render.IfRefused
	}
	return delivery
}

// Marked returns how an object is delivered. With no deployer in sight, which may well be
// in another repository, the object's own marks for any of them count.
func Marked(manifest *tree.Value, delivery render.Delivery) render.Delivery {
	metadata := manifest.Get("metadata")
	if delivery.By != render.AnyDeployer || metadata.Get("annotations") == nil && metadata.Get("labels") == nil {
		return delivery
	}
	if delivery = SyncOptionsOf(manifest).Deliver(WithFluxMarks(manifest, delivery)); IsHook(manifest) {
		delivery.Recreate = render.Always
	}
	return delivery
}
