package stored

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/kinds"
	in "github.com/morphcheck/morphcheck/internal/testkit/testinput"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
)

func TestEveryDefaultNamesAFieldAndFitsIt(t *testing.T) {
	nodes := map[string]*kinds.Node{}
	var collect func(*kinds.Node)
	collect = func(node *kinds.Node) {
		if node == nil || node.Definition != "" && nodes[node.Definition] != nil {
			return
		}
		nodes[node.Definition] = node
		collect(node.Element())
		for _, property := range node.Properties {
			collect(property.Node)
		}
	}
	for _, kind := range in.Registry(t, "").Served() {
		collect(kind.Root)
	}
	require.Greater(t, len(constantDefaults()), 50)
	for definition, row := range constantDefaults() {
		for _, field := range row.Fields() {
			if node := nodes[definition].Field(field.Key); assert.NotNil(t, node, "%s.%s", definition, field.Key) {
				assert.True(t, node.Shape.Fits(field.Value), "%s.%s", definition, field.Key)
			}
		}
	}
	for definition := range computedDefaults() {
		assert.Contains(t, nodes, definition)
	}
}

// The values are those of kube-apiserver 1.34.3.
func TestObjectsAreStoredAsAServerStoresThem(t *testing.T) {
	pod := func(metadata, spec, container string) string {
		return in.Object("v1 Pod", "metadata: {name: a, "+metadata+"}, spec: {"+spec+" containers: [{name: a, "+container+"}]}")
	}
	registry := in.Registry(t, "1.34")
	for _, row := range []struct{ manifest, path, want string }{
		{pod("", "", "image: a"), "spec.containers[0].imagePullPolicy", "Always"},
		{pod("", "", "image: 'a:1'"), "spec.containers[0].imagePullPolicy", "IfNotPresent"},
		{pod("", "", "image: UNKNOWN"), "spec.containers[0].imagePullPolicy", "UNKNOWN"},
		{pod("", "", "image: a, resources: {limits: {cpu: 0.0001}}"), "spec.containers[0].resources.requests", "{cpu: 1m}"},
		{pod("", "hostNetwork: true,", "image: a, ports: [{containerPort: 80}]"), "spec.containers[0].ports", "[{containerPort: 80, hostPort: 80, protocol: TCP}]"},
		{pod("", "serviceAccount: a,", "image: a"), "spec.serviceAccountName", "a"},
		{pod("annotations: {container.apparmor.security.beta.kubernetes.io/a: localhost/b}", "", "image: a"),
			"spec.containers[0].securityContext", "{appArmorProfile: {type: Localhost, localhostProfile: b}}"},
		{pod("labels: {a: b}", "topologySpreadConstraints: [{labelSelector: {}, matchLabelKeys: [a, c]}],", "image: a"),
			"spec.topologySpreadConstraints[0].labelSelector", "{matchExpressions: [{key: a, operator: In, values: [b]}]}"},
		{in.Object("v1 Service", "spec: {type: NodePort, ports: [{port: 80}]}"), "spec.ports[0].targetPort", "80"},
		{in.Object("v1 Secret", "data: {a: YQ==}, stringData: {b: b}"), "data", "{a: YQ==, b: Yg==}"},
		{in.Object("v1 Namespace", "metadata: {name: a, namespace: b, uid: c}"), "metadata", "{name: a, labels: {kubernetes.io/metadata.name: a}}"},
		{in.Object("networking.k8s.io/v1 NetworkPolicy", "spec: {egress: [{}]}"), "spec.policyTypes", "[Ingress, Egress]"},
		{in.Object("batch/v1 Job", "spec: {parallelism: 2, template: {spec: {restartPolicy: Never}}}"), "spec.completions", "null"},
	} {
		manifest := in.Value(t, row.manifest)
		kind := in.Kind(t, registry, manifest)
		object := Created(manifest, kind)
		got := object
		for _, step := range fieldpath.MustParse(row.path)[0].Example() {
			if index, isIndex := step.Index(); isIndex {
				got = got.Items()[index]
			} else {
				key, _ := step.Key()
				got = got.Get(key)
			}
		}
		assert.Equal(t, in.Value(t, row.want).ToGo(), got.ToGo(), "%s of %s", row.path, row.manifest)
		assert.True(t, tree.Equal(object, Object(object, kind)), "storing twice changes %s", row.manifest)
		assert.True(t, tree.Equal(object, Object(WithoutDefaults(object, kind.Root), kind)), "more than defaults is taken from %s", row.manifest)
	}
}
