package reference

import (
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

type kind struct{ group, name string }

const (
	rbacGroup    = "rbac.authorization.k8s.io"
	gatewayGroup = "gateway.networking.k8s.io"
)

var (
	configMap   = kind{"", "ConfigMap"}
	secret      = kind{"", "Secret"}
	account     = kind{"", "ServiceAccount"}
	claim       = kind{"", "PersistentVolumeClaim"}
	service     = kind{"", "Service"}
	namespace   = kind{"", "Namespace"}
	role        = kind{rbacGroup, "Role"}
	clusterRole = kind{rbacGroup, "ClusterRole"}
	gateway     = kind{gatewayGroup, "Gateway"}
	ingress     = kind{"networking.k8s.io", "Ingress"}
	statefulSet = kind{"apps", "StatefulSet"}
	// anyPod stands for the pods of every workload. They are found by their labels.
	anyPod = kind{"", "pod"}
)

func (k kind) isClusterScoped() bool { return k == namespace || k == clusterRole }

// A row is one sort of reference. Its paths have a dot between steps, and * for each item of a list.
type row struct {
	// at leads to the mapping that holds the reference. The other paths start there.
	at string
	// to is the kind of the target. With kindOf, the mapping chooses it, and the zero kind is no reference.
	to     kind
	kindOf func(holder *tree.Value) kind
	// name leads to the target's name, or for anyPod to the selector. With labels, the mapping as a whole gives that.
	name   string
	labels func(holder *tree.Value) *tree.Value
	// namespace is the field that may name another namespace than the object's own.
	namespace string
	// parts lead to the keys, ports or listeners that the target must have.
	parts []string
	// unless, if set, reports that the target need not exist.
	unless func(object, holder *tree.Value) bool
}

// podTemplates has the path of the pod in each workload.
var podTemplates = map[kind]string{
	{"", "Pod"}:                   "",
	{"", "ReplicationController"}: "spec.template",
	{"apps", "Deployment"}:        "spec.template",
	{"apps", "DaemonSet"}:         "spec.template",
	{"apps", "ReplicaSet"}:        "spec.template",
	statefulSet:                   "spec.template",
	{"batch", "Job"}:              "spec.template",
	{"batch", "CronJob"}:          "spec.jobTemplate.spec.template",
}

var containerLists = []string{"initContainers", "containers"}

var containerRows = []row{
	{at: "env.*.valueFrom.configMapKeyRef", to: configMap, name: "name", parts: []string{"key"}},
	{at: "env.*.valueFrom.secretKeyRef", to: secret, name: "name", parts: []string{"key"}},
	{at: "envFrom.*.configMapRef", to: configMap, name: "name"},
	{at: "envFrom.*.secretRef", to: secret, name: "name"},
}

var podRows = slices.Concat(below("spec.initContainers.*", containerRows), below("spec.containers.*", containerRows), []row{
	{at: "spec.volumes.*.configMap", to: configMap, name: "name", parts: []string{"items.*.key"}},
	{at: "spec.volumes.*.secret", to: secret, name: "secretName", parts: []string{"items.*.key"}},
	{at: "spec.volumes.*.projected.sources.*.configMap", to: configMap, name: "name", parts: []string{"items.*.key"}},
	{at: "spec.volumes.*.projected.sources.*.secret", to: secret, name: "name", parts: []string{"items.*.key"}},
	{at: "spec.volumes.*.csi.nodePublishSecretRef", to: secret, name: "name"},
	{at: "spec.volumes.*", to: claim, name: "persistentVolumeClaim.claimName", unless: isReplacedByClaimTemplate},
	{at: "spec.imagePullSecrets.*", to: secret, name: "name"},
	{at: "spec", to: account, name: "serviceAccountName"},
	{at: "spec", to: account, name: "serviceAccount", unless: func(_, spec *tree.Value) bool { return spec.Get("serviceAccountName") != nil }},
})

var routeRows = []row{
	{at: "spec.parentRefs.*", kindOf: only(gateway), name: "name", namespace: "namespace", parts: []string{"sectionName"}},
	{at: "spec.rules.*.backendRefs.*", kindOf: only(service), name: "name", namespace: "namespace", parts: []string{"port"}},
	{at: "spec.rules.*.filters.*.requestMirror.backendRef", kindOf: only(service), name: "name", namespace: "namespace", parts: []string{"port"}},
}

var bindingRows = []row{
	{at: "roleRef", kindOf: oneOf(role, clusterRole), name: "name"},
	{at: "subjects.*", kindOf: oneOf(account), name: "name", namespace: "namespace"},
}

var backendPorts = []string{"port.number", "port.name"}

// table has the references of each kind. A new one is a new row.
var table = withWorkloads(map[kind][]row{
	service: {{at: "spec", to: anyPod, name: "selector", parts: []string{"ports.*.targetPort"}, unless: isExternalName}},
	account: {{at: "imagePullSecrets.*", to: secret, name: "name"}},
	ingress: {
		{at: "spec.defaultBackend.service", to: service, name: "name", parts: backendPorts, unless: isAction},
		{at: "spec.rules.*.http.paths.*.backend.service", to: service, name: "name", parts: backendPorts, unless: isAction},
		{at: "spec.tls.*", to: secret, name: "secretName", unless: asksForCertificate},
	},
	{"policy", "PodDisruptionBudget"}: {
		{at: "spec.selector", to: anyPod, name: "matchLabels"},
		{at: "spec.selector.matchExpressions.*", to: anyPod, name: "values.*", labels: soleValue},
	},
	{"autoscaling", "HorizontalPodAutoscaler"}: {{at: "spec.scaleTargetRef", kindOf: scaledKind, name: "name"}},
	{rbacGroup, "RoleBinding"}:                 bindingRows,
	{rbacGroup, "ClusterRoleBinding"}:          bindingRows,
	{gatewayGroup, "HTTPRoute"}:                routeRows,
	{gatewayGroup, "GRPCRoute"}:                routeRows,
	{gatewayGroup, "TLSRoute"}:                 routeRows,
	{gatewayGroup, "TCPRoute"}:                 routeRows,
	{gatewayGroup, "UDPRoute"}:                 routeRows,
})

func withWorkloads(rows map[kind][]row) map[kind][]row {
	for workload, template := range podTemplates {
		rows[workload] = below(template, podRows)
	}
	return rows
}

func below(path string, rows []row) []row {
	rows = slices.Clone(rows)
	for i := range rows {
		rows[i].at = joined(path, rows[i].at)
	}
	return rows
}

func joined(path, rest string) string { return strings.TrimPrefix(path+"."+rest, ".") }

// oneOf chooses by the field "kind".
func oneOf(choices ...kind) func(*tree.Value) kind {
	return func(holder *tree.Value) kind {
		for _, choice := range choices {
			if holder.Get("kind").Text() == choice.name {
				return choice
			}
		}
		return kind{}
	}
}

// only is for Gateway API, whose fields "group" and "kind" have a default.
func only(usual kind) func(*tree.Value) kind {
	is := func(field *tree.Value, text string) bool {
		return field.IsNull() || field.Kind() == tree.String && field.Text() == text
	}
	return func(holder *tree.Value) kind {
		if is(holder.Get("group"), usual.group) && is(holder.Get("kind"), usual.name) {
			return usual
		}
		return kind{}
	}
}

// scaledKind reads an autoscaler's target, whose apiVersion may be left out for a built-in workload.
func scaledKind(holder *tree.Value) kind {
	group, _ := kinds.SplitAPIVersion(holder.Get("apiVersion").Text())
	written := kind{group, known(holder.Get("kind"))}
	if podTemplates[kind{"apps", written.name}] != "" && !isCustom(group) {
		group = "apps"
	} else if holder.Get("apiVersion").Text() == "" {
		return kind{}
	}
	return kind{strings.Clone(group), written.name}
}

// soleValue returns the label that an expression asks for, or nil if several would do.
func soleValue(expression *tree.Value) *tree.Value {
	key, values := known(expression.Get("key")), expression.Get("values").Items()
	if key == "" || expression.Get("operator").Text() != "In" || len(values) != 1 {
		return nil
	}
	return tree.NewObject([]tree.Field{{Key: key, Value: values[0]}}, tree.Pos{})
}

func isExternalName(_, spec *tree.Value) bool {
	return spec.Get("type").IsUnknown() || spec.Get("type").Text() == "ExternalName"
}

// isReplacedByClaimTemplate reports whether a StatefulSet puts its own claim in the place of a volume.
func isReplacedByClaimTemplate(object, volume *tree.Value) bool {
	return slices.ContainsFunc(object.Dig("spec", "volumeClaimTemplates").Items(), func(template *tree.Value) bool {
		return tree.Equal(template.Dig("metadata", "name"), volume.Get("name"))
	})
}

// isAction reports whether a backend names one of its Ingress's annotations, as in "example.com/actions.NAME", and no Service.
func isAction(object, backend *tree.Value) bool {
	return hasAnnotation(object, func(key string) bool { return strings.HasSuffix(key, "/actions."+backend.Get("name").Text()) })
}

// asksForCertificate reports whether an Ingress has a controller fill the Secrets that it names.
func asksForCertificate(object, _ *tree.Value) bool {
	return hasAnnotation(object, func(key string) bool {
		return strings.Contains(key, "issuer") || strings.Contains(key, "acme") || strings.Contains(key, "cert")
	})
}

// hasAnnotation reports whether the key of an annotation passes a test, or may do so.
func hasAnnotation(object *tree.Value, test func(key string) bool) bool {
	annotations := object.Dig("metadata", "annotations")
	return isVague(annotations) || slices.ContainsFunc(annotations.Fields(), func(field tree.Field) bool { return test(field.Key) })
}

// isVague reports whether a mapping may have keys that are not known, or must not be shown.
func isVague(mapping *tree.Value) bool {
	return mapping.IsUnknown() || mapping.IsOpen() || mapping.HasSensitiveKeys()
}
