package plain

import (
	"strings"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// toolGroups are the API groups of files that look like manifests, but that a
// program reads from disk and no API server serves.
var toolGroups = map[string]string{
	kinds.KustomizeGroup: "kustomize", "config.kubernetes.io": "kustomize", "viaduct.ai": "KSOPS",
	"kubeadm.k8s.io": "kubeadm", "output.kubeadm.k8s.io": "kubeadm",
	"kind.x-k8s.io": "kind", "kind.sigs.k8s.io": "kind", "k3d.io": "k3d", "ctlptl.dev": "ctlptl",
	"eksctl.io": "eksctl", "kops.k8s.io": "kOps", "k0sctl.k0sproject.io": "k0sctl", "kubeone.k8c.io": "KubeOne",
	"skaffold": "Skaffold", "kpt.dev": "kpt", "fn.kpt.dev": "kpt", "tanka.dev": "Tanka", "score.dev": "Score",
	"backstage.io": "Backstage", "scaffolder.backstage.io": "Backstage",
	"kuttl.dev": "KUTTL", "chainsaw.kyverno.io": "Chainsaw", "cli.kyverno.io": "the Kyverno CLI", "test.gatekeeper.sh": "gator",
	"kapp.k14s.io": "kapp", "kbld.k14s.io": "kbld", "vendir.k14s.io": "vendir", "imgpkg.carvel.dev": "imgpkg",
	"meta.pkg.crossplane.io": "the Crossplane CLI", "descheduler": "the descheduler",

	"audit.k8s.io": component, "apiserver.k8s.io": component, "eventratelimit.admission.k8s.io": component,
	"abac.authorization.kubernetes.io": component, "client.authentication.k8s.io": component,
	"controller-runtime.sigs.k8s.io": component,
}

const component = "a Kubernetes component"

// localConfig marks an object that kustomize and kpt read and never output.
const localConfig = "config.kubernetes.io/local-config"

// OtherTool returns the program that a document configures, or "" if it is meant for a cluster.
func OtherTool(document *tree.Value) string {
	apiVersion, kind := document.Get("apiVersion").Text(), document.Get("kind").Text()
	group, _ := kinds.SplitAPIVersion(apiVersion)
	switch tool := toolGroups[group]; {
	case group == kinds.KustomizeGroup && document.Get("spec") != nil && !isLocalConfig(document):
		// None of kustomize's files has a spec, so this is Flux's kind under the wrong apiVersion.
	case tool != "":
		return tool
	case apiVersion == "builtin" || isLocalConfig(document):
		return "kustomize"
	case strings.HasSuffix(group, ".config.k8s.io"), strings.HasSuffix(group, ".config.cert-manager.io"):
		return component
	case document.Get("metadata") != nil:
	case apiVersion == "v1" && kind == "Config":
		return "kubectl"
	case apiVersion == "v1" && kind == "EncryptionConfig":
		return component
	case apiVersion == "v1alpha1" && kind != "" && document.Get("spec") == nil:
		return "Talos"
	case group == "clusterctl.cluster.x-k8s.io":
		return "clusterctl"
	}
	return ""
}

func isLocalConfig(document *tree.Value) bool {
	mark := document.Dig("metadata", "annotations", localConfig)
	return mark.IsTrue() || mark.Text() != "" && mark.Text() != "false"
}
