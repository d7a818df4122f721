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
		assert.Equal(t, in.Value(t, row.want).ToGo(), valueAt(object, row.path).ToGo(), "%s of %s", row.path, row.manifest)
		assert.True(t, tree.Equal(object, Object(object, kind)), "storing twice changes %s", row.manifest)
		assert.True(t, tree.Equal(object, Object(WithoutDefaults(object, kind.Root), kind)), "more than defaults is taken from %s", row.manifest)
	}
}

// The values of 1.38 are those of kube-apiserver 1.38.0-rc.0.
func TestDefaultsOfLaterReleases(t *testing.T) {
	budgeted := func(resources string) string {
		return in.Object("v1 Pod", "spec: {resources: "+resources+`,
			initContainers: [{name: s, restartPolicy: Always, resources: {limits: {cpu: 100m}}}, {name: i, resources: {limits: {cpu: 1}, requests: {memory: 1Gi}}}],
			containers: [{name: a, resources: {limits: {cpu: 200m, memory: 1Mi, hugepages-2Mi: 2Mi}}}]}`)
	}
	probed := in.Object("v1 Pod", "spec: {containers: [{name: a, lifecycle: {preStop: {httpGet: {port: 1}}}}]}")
	for _, row := range []struct{ release, manifest, path, want string }{
		{"1.34", budgeted("{limits: {cpu: 2}}"), "spec.resources", "{limits: {cpu: '2', hugepages-2Mi: 2Mi}, requests: {cpu: 1100m, memory: 1Gi, hugepages-2Mi: 2Mi}}"},
		{"1.38", budgeted("{requests: {cpu: 3}}"), "spec.resources", "{limits: {cpu: '3', hugepages-2Mi: 2Mi}, requests: {cpu: '3', memory: 1Gi, hugepages-2Mi: 2Mi}}"},
		{"1.36", budgeted("{requests: {cpu: 3}}"), "spec.resources.limits", "{hugepages-2Mi: 2Mi}"},
		{"1.38", budgeted("{}"), "spec.resources", "{}"},
		{"1.38", probed, "spec.containers[0].lifecycle.preStop.httpGet.protocol", "HTTP1"},
		{"1.37", probed, "spec.containers[0].lifecycle.preStop.httpGet.protocol", "null"},
		{"1.38", in.Object("v1 Pod", "spec: {terminationGracePeriodSeconds: -5}"), "spec.terminationGracePeriodSeconds", "1"},
		{"1.38", in.Object("v1 Pod", "spec: {volumes: [{name: a, image: {reference: a}}]}"), "spec.volumes[0].image.pullPolicy", "Always"},
		{"1.38", in.Object("storage.k8s.io/v1 CSIDriver", ""), "spec.preventPodSchedulingIfMissing", "false"},
		{"1.38", in.Object("scheduling.k8s.io/v1 PriorityClass", ""), "value", "0"},
		{"1.38", in.Object("networking.k8s.io/v1 NetworkPolicy", ""), "spec.policyTypes", "[Ingress]"},
		{"1.34", in.Object("storage.k8s.io/v1 VolumeAttachment", "spec: {source: {inlineVolumeSpec: {accessModes: [ReadWriteOnce]}}}"),
			"spec.source.inlineVolumeSpec", "{accessModes: [ReadWriteOnce]}"},
	} {
		manifest := in.Value(t, row.manifest)
		kind := in.Kind(t, in.Registry(t, row.release), manifest)
		object := Created(manifest, kind)
		assert.Equal(t, in.Value(t, row.want).ToGo(), valueAt(object, row.path).ToGo(), "%s in %s", row.manifest, row.release)
		assert.True(t, tree.Equal(object, Object(object, kind)), "storing twice changes %s", row.manifest)
	}
}

func valueAt(v *tree.Value, path string) *tree.Value {
	for _, step := range fieldpath.MustParse(path)[0].Example() {
		if index, isIndex := step.Index(); isIndex {
			v = v.Items()[index]
		} else {
			key, _ := step.Key()
			v = v.Get(key)
		}
	}
	return v
}
