package reference_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/crosscheck/reference"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

var apiVersions = map[string]string{
	"Deployment": "apps/v1", "StatefulSet": "apps/v1", "CronJob": "batch/v1", "Job": "batch/v1", "Ingress": "networking.k8s.io/v1",
	"HTTPRoute": "gateway.networking.k8s.io/v1", "Gateway": "gateway.networking.k8s.io/v1", "PodDisruptionBudget": "policy/v1",
	"HorizontalPodAutoscaler": "autoscaling/v2", "Role": "rbac.authorization.k8s.io/v1", "ClusterRole": "rbac.authorization.k8s.io/v1",
	"RoleBinding": "rbac.authorization.k8s.io/v1", "Widget": "example.com/v1", "ClusterWidget": "example.com/v1",
}

// parse reads a line like "folder:Kind namespace/name metadata | fields", of which only the kind and the name must be there.
// A folder that ends in ! is a root, and the string ? is unknown.
func parse(t *testing.T, line string) (*tree.Value, *reference.Place) {
	t.Helper()
	place := &reference.Place{IsClusterScoped: func(_, kind string) bool { return strings.HasPrefix(kind, "Cluster") }}
	kind, rest, _ := strings.Cut(line, " ")
	if folder, own, isPlaced := strings.Cut(kind, ":"); isPlaced {
		if kind, place.Folder = own, strings.TrimSuffix(folder, "!"); place.Folder != folder {
			place.Root = place.Folder
		}
	}
	id, fields, _ := strings.Cut(rest, " | ")
	id, metadata, _ := strings.Cut(id, " ")
	namespace, name, hasNamespace := strings.Cut(id, "/")
	if !hasNamespace {
		namespace, name = "shop", id
	}
	apiVersion, isListed := apiVersions[kind]
	if !isListed {
		apiVersion = "v1"
	}
	text := fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %q, namespace: %q, %s}, %s}", apiVersion, kind, name, namespace, metadata, fields)
	for document := range yamljson.Split("a.yaml", []byte(text)) {
		value, found := document.Parse()
		require.Empty(t, found, text)
		return render.WithUnknowns(value, func(text string) bool { return text == "?" }), place
	}
	panic("no document")
}

// check returns the warnings on some objects, each as "path: message ~suggestion".
func check(t *testing.T, index *reference.Index, lines ...string) (warnings []string) {
	t.Helper()
	var values []*tree.Value
	var objects []*reference.Object
	for _, line := range lines {
		value, place := parse(t, line)
		values, objects = append(values, value), append(objects, reference.Read(value, place, reference.Traits{}))
		index.Add(objects[len(objects)-1])
	}
	for i, object := range objects {
		for _, found := range append(object.Locate(values[i], index.Check(object)), reference.MissingPorts(values[i])...) {
			warnings = append(warnings, strings.TrimSuffix(fmt.Sprintf("%s: %s ~%s", found.Path, found.Message, found.Suggestion), " ~"))
		}
	}
	slices.Sort(warnings)
	return warnings
}

func pod(spec string) string { return "Pod web | spec: {" + spec + "}" }

func usesKey(key string) string {
	return pod("containers: [{env: [{valueFrom: {secretKeyRef: {name: login, key: " + key + "}}}]}]")
}

func usesSecret(name string) string { return pod("imagePullSecrets: [{name: " + name + "}]") }

func workload(labels, ports string) string {
	return "Deployment web | spec: {template: {metadata: {labels: {" + labels + "}}, spec: {containers: [{ports: [" + ports + "]}]}}}"
}

func selects(labels, port string) string {
	return "Service web | spec: {selector: {" + labels + "}, ports: [{name: www, port: 80, targetPort: " + port + "}]}"
}

func route(backend string) string {
	return "HTTPRoute edge | spec: {rules: [{backendRefs: [{" + backend + "}]}]}"
}

func binds(role, subject string) string {
	return "RoleBinding team | roleRef: {" + role + "}, subjects: [{" + subject + "}]"
}

const (
	login = "Secret login | stringData: {user: a}"
	web   = "Service web | spec: {ports: [{name: www, port: 80, targetPort: 8080}]}"
)

func TestWhatLeadsNowhere(t *testing.T) {
	for want, lines := range map[string][]string{
		`secretKeyRef.key: the Secret "login" has no key "usr" ~user`: {login, usesKey("usr")},
		`initContainers[0].env[0].valueFrom.configMapKeyRef.key: the ConfigMap "a" has no key "b"`: {"ConfigMap a",
			"CronJob c | spec: {jobTemplate: {spec: {template: {spec: {initContainers: [{env: [{valueFrom: {configMapKeyRef: {name: a, key: b}}}]}]}}}}}"},
		`volumeMounts[0].subPath: the Secret "login" has no key "token"`: {login,
			pod("containers: [{volumeMounts: [{name: v, subPath: token}, {name: v, subPath: user}]}], volumes: [{name: v, secret: {secretName: login}}]")},
		`has no key "password"`:                                 {"Secret login | stringData: {user: a, 'password:ab': null}", usesKey("password")},
		`name: nothing makes the Secret "logni" ~login`:         {login, usesSecret("logni")},
		`nothing makes the Secret "login-2" ~logins-2`:          {"Secret logins-2", usesSecret("login-2")},
		`the Secret "login" is in the namespace "a", not in "s`: {"Secret b/login", "Secret a/login", usesSecret("login")},
		`adds a hash to the name of the Secret "login"`:         {"Secret login-24567bcdfg", usesSecret("login")},
		`nothing makes the ServiceAccount "defualt" ~default`:   {pod("serviceAccount: defualt")},
		`readinessProbe.tcpSocket.port: the container has no port named "htp" ~http`: {
			pod("containers: [{ports: [{name: http}], readinessProbe: {tcpSocket: {port: htp}}}, {ports: [{name: htp}]}]")},
		`targetPort: no pod that the selector matches has a port named "www"`: {workload("app: web", "{name: http}"),
			selects("app: web, statefulset.kubernetes.io/pod-name: web-0", "www")},
		`spec.selector.tier: the selector matches no pod ~front`: {workload("app: web, tier: front", ""), selects("app: web, tier: fornt", "80")},
		`spec.selector.teir: the selector matches no pod`:        {workload("tier: front", ""), selects("teir: front", "80")},
		`matchExpressions[1].values[0]: the selector matches no pod ~web`: {workload("app: web", ""), "PodDisruptionBudget b | spec: {selector: " +
			"{matchExpressions: [{key: app, operator: In, values: [wbe, web]}, {key: app, operator: In, values: [wbe]}, {key: app, operator: NotIn, values: [wbe]}]}}"},
		`backendRefs[0].port: the Service "web" has no port 8080`:                               {web, route("name: web, port: 8080")},
		`backendRefs[0].namespace: the Service "web" is in the namespace "shop", not in "shpo"`: {web, route("name: web, namespace: shpo")},
		`port.name: the Service "web" has no port named "http"`:                                 {web, "Ingress i | spec: {defaultBackend: {service: {name: web, port: {name: http}}}}"},
		`sectionName: the Gateway "edge" has no listener "http" ~https`: {"Gateway edge | spec: {listeners: [{name: https}]}",
			"HTTPRoute r | spec: {parentRefs: [{name: edge, sectionName: http}]}"},
		`nothing makes the Deployment "webs" ~web`:       {workload("", ""), "HorizontalPodAutoscaler h | spec: {scaleTargetRef: {kind: Deployment, name: webs}}"},
		`nothing makes the ClusterRole "veiw" ~view`:     {binds("kind: ClusterRole, name: veiw", "kind: User, name: defualt")},
		`is in the namespace "kube-system", not in "sho`: {binds("kind: Role, name: extension-apiserver-authentication-reader", "")},
		`the Secret "login" has no key "token"`:          {"a:Secret login | stringData: {token: a}", "b:" + login, "b/c:" + usesKey("token")},
		`nothing makes the Secret "logins" ~login`:       {login, usesSecret("logins"), "Widget other/logins | spec: {secretName: logins}"},
	} {
		for range 2 {
			warnings := check(t, new(reference.Index), lines...)
			if assert.Len(t, warnings, 1, want) {
				assert.Contains(t, warnings[0], want)
				assert.NotContains(t, warnings[0], "password:ab")
			}
			slices.Reverse(lines)
		}
	}
}

func TestWhatMayWellBeRight(t *testing.T) {
	for name, lines := range map[string][]string{
		"just absent":                       {login, usesSecret("registry")},
		"a sibling by its digit":            {"Secret db-1", usesSecret("db-2"), usesSecret("db-")},
		"a sibling by its letter":           {"Secret db-ro", "Secret zone-a", usesSecret("db-rw"), usesSecret("zone-b")},
		"a near miss of another kind":       {"ConfigMap login", usesSecret("logins")},
		"a near miss in another namespace":  {"Secret other/login", usesSecret("logins")},
		"an optional key":                   {login, usesKey("token, optional: true")},
		"an unknown key":                    {"Secret login | stringData: {user: a, '?': b}", usesKey("token")},
		"an empty Secret":                   {"Secret login", usesKey("token")},
		"an account's token":                {login + ", type: kubernetes.io/service-account-token", usesKey("token")},
		"a key that is injected":            {"Secret login labels: {a.io/inject-bundle: yes} | stringData: {user: a}", usesKey("token")},
		"a key that an annotation asks for": {"Secret login annotations: {a.io/generate: 'salt,token'} | stringData: {user: a}", usesKey("token")},
		"a key that a resource merges in":   {login, usesKey("token"), "Widget w | spec: {target: login, keys: [token]}"},
		"one of two definitions has it":     {login, "Secret login | stringData: {token: a}", usesKey("token")},
		"a far target with no namespace":    {"a:Secret /login | stringData: {user: a}", "b:" + usesKey("token")},
		"an unknown name":                   {login, "Secret ?", usesSecret("logins")},
		"an unknown namespace":              {login, "Secret ?/logins", usesSecret("logins")},
		"a custom resource's name":          {login, usesSecret("logins"), "Widget log"},
		"its kind and name":                 {"Secret widget-main", usesSecret("widget-mains"), "Widget mains"},
		"its unknown target":                {login, usesSecret("logins"), "Widget w | spec: {secretName: '?'}"},
		"one of the whole cluster":          {login, usesSecret("logins"), "ClusterWidget other/w | spec: {name: logins}"},
		"one that names the namespace":      {login, usesSecret("logins"), "Widget other/w | spec: {to: shop/logins}"},
		"a Job that is told the name":       {login, usesSecret("logins"), "Job j | spec: {template: {spec: {containers: [{args: [--secret=logins]}]}}}"},
		"an Ingress that asks for it":       {login, usesSecret("logins"), "Ingress i annotations: {a.io/issuer: b} | spec: {tls: [{secretName: logins}]}"},
		"a Secret that is copied":           {"Secret other/login annotations: {a.io/copy-to: all}", usesSecret("login")},
		"each stage has its own":            {"Secret test/login", "Pod test/web", usesSecret("login")},
		"a subject in several namespaces": {"ServiceAccount a/bot",
			binds("", "kind: ServiceAccount, name: bot, namespace: a}, {kind: ServiceAccount, name: bot, namespace: b")},
		"two environments":        {"a!:ConfigMap same", "b!:ConfigMap same", "a!:" + login, "b!:" + usesKey("token"), "b!:" + usesSecret("logins")},
		"a claim of a template":   {"PersistentVolumeClaim date", "StatefulSet s | spec: {volumeClaimTemplates: [{metadata: {name: data}}], template: {spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}}"},
		"a number as targetPort":  {workload("app: web", ""), selects("app: web", "8080")},
		"one pod has the port":    {workload("app: web", ""), "Pod p labels: {app: web} | spec: {containers: [{ports: [{name: www}]}]}", selects("app: web", "www")},
		"an unknown port":         {workload("app: web", "{name: '?'}"), selects("app: web", "www")},
		"an injected sidecar":     {workload("app: web, a.io/inject: yes", ""), selects("app: web", "proxy")},
		"a label that is unknown": {workload("app: web", ""), "Pod p labels: {app: '?'}", selects("app: webs", "80")},
		"a custom workload":       {workload("app: web", ""), "Widget w | spec: {labels: {app: webs}}", selects("app: webs", "80")},
		"two labels are off":      {workload("app: web, tier: front", ""), selects("app: webs, tier: fornt", "80")},
		"another kind of backend": {web, route("name: web, port: 1, kind: Bucket, group: a.io")},
		"an action of an Ingress": {web, "Ingress i annotations: {a.io/actions.web: b} | spec: {defaultBackend: {service: {name: web, port: {name: x}}}}"},
	} {
		assert.Empty(t, check(t, new(reference.Index), lines...), name)
	}
}

func TestASkippedPartMayMakeWhatItReaches(t *testing.T) {
	place := new(reference.Place)
	for want, parts := range [][]reference.Unseen{
		{{}, {Reach: "shop"}, {Mentions: func(name string) bool { return name == "logins" }}},
		{{Reach: "other"}, {Mentions: func(string) bool { return false }}},
	} {
		for _, part := range parts {
			index := new(reference.Index)
			part.Place = place
			index.AddUnseen(&part)
			assert.Len(t, check(t, index, login, usesSecret("logins"), usesKey("token")), 1+want, "a key is missed all the same")
		}
	}
}

func TestACompleteRepositoryHasAllButWhatKubernetesMakes(t *testing.T) {
	assert.Equal(t, []string{
		`metadata.namespace: nothing makes the Namespace "shpo" ~shop`,
		`spec.imagePullSecrets[0].name: nothing makes the Secret "registry"`,
		`spec.selector: the selector matches no pod`,
	}, check(t, &reference.Index{IsComplete: true}, "Namespace shop", "ConfigMap shpo/a", "ConfigMap kube-system/a", "ConfigMap /a", "ClusterWidget other/a",
		usesSecret("registry"), selects("app: web", "80"), pod("serviceAccountName: default, volumes: [{configMap: {name: kube-root-ca.crt}}]"),
		binds("kind: ClusterRole, name: 'system:auth-delegator'", "kind: ServiceAccount, name: job-controller, namespace: kube-system")))
}

func TestWhatLeftWithAChangeIsMissed(t *testing.T) {
	before := new(reference.Index)
	require.Empty(t, check(t, before, login, workload("app: web", "")))
	assert.Equal(t, []string{
		`spec.imagePullSecrets[0].name: this change removes the Secret "login", which is still needed here`,
		`spec.selector: with this change the selector matches no pod; it matched the Deployment "web"`,
	}, check(t, &reference.Index{Before: before}, usesSecret("login"), workload("app: shop", ""), selects("app: web", "80")))
	assert.Empty(t, check(t, &reference.Index{Before: before}, usesSecret("login"), "Widget w | spec: {target: login}"), "something else makes it now")
	assert.Empty(t, check(t, &reference.Index{Held: before, IsComplete: true}, "Namespace shop", usesSecret("login")), "the cluster holds it")
}
