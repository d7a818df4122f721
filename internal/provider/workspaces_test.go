//go:build acceptance

package provider_test

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The stories here need a second workspace, another provider's state or a look into a saved plan.

// storeForeign writes a state with one resource of another provider. Under our address, that one need not be installed.
func (w *workspace) storeForeign(resourceType string, version int, attributes map[string]any) {
	state, err := json.Marshal(map[string]any{"version": 4, "serial": 1, "lineage": "foreign", "resources": []any{map[string]any{
		"mode": "managed", "type": resourceType, "name": "this", "provider": fmt.Sprintf("provider[%q]", address),
		"instances": []any{map[string]any{"schema_version": version, "attributes": attributes}}}}})
	require.NoError(w, err)
	w.write("terraform.tfstate", string(state))
}

func movedFrom(resourceType string) string {
	return fmt.Sprintf("moved {\n  from = %s.this\n  to = morph_manifest.this\n}\n", resourceType)
}

func (w *workspace) field(object, path string) string {
	return string(w.kubectl("get", object, "--ignore-not-found", "-o", "jsonpath="+path))
}

// moveHidesSecret moves a Secret's password into manifest_wo.
func moveHidesSecret(w *workspace) {
	w.hidden = []string{"tiger-lily", "dGlnZXItbGlseQ"}
	for _, from := range []string{"kubectl", "kubernetes"} {
		name := "moved-password-" + from
		secret := fmt.Sprintf(`{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": %q, "namespace": "default"}, "data": {"password": "dGlnZXItbGlseQ=="}}`, name)
		w.write("object.json", secret)
		w.kubectl("apply", "--server-side", "--field-manager=Terraform", "-f", "object.json")
		uid := w.uid("secret/" + name)
		typed := map[string]any{"value": json.RawMessage(secret), "type": json.RawMessage(
			`["object", {"apiVersion": "string", "kind": "string", "metadata": ["map", "string"], "data": ["map", "string"]}]`)}
		w.storeForeign(from+"_manifest", 1, map[string]any{"yaml_body": secret, "uid": uid, "manifest": typed, "object": typed})
		w.configure(movedFrom(from+"_manifest") + fmt.Sprintf(`resource "morph_manifest" "this" {
  manifest            = { apiVersion = "v1", kind = "Secret", metadata = { name = %q, namespace = "default" } }
  manifest_wo         = { stringData = { password = "tiger-lily" } }
  manifest_wo_version = 1
}`, name))
		w.readPlan(w.run("plan", "-out=saved.plan"), []string{name})
		w.run("apply", "saved.plan")
		assert.Equal(w, uid+" dGlnZXItbGlseQ==", w.field("secret/"+name, "{.metadata.uid} {.data.password}"))
		w.requireHidden(w.read("terraform.tfstate"))
		w.run("plan", "-detailed-exitcode")
	}
}

// moveThenLabels shares a moved object with kubernetes_labels, which applies as "Terraform".
func moveThenLabels(w *workspace) {
	const head = `"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "move-then-labels", "namespace": "default"`
	label := func(team string) {
		w.write("labels.json", fmt.Sprintf(`{%s, "labels": {"team": %q}}}`, head, team))
		w.kubectl("apply", "--server-side", "--field-manager=Terraform", "-f", "labels.json")
	}
	body := `{` + head + `}, "data": {"mode": "1"}}`
	w.write("object.json", body)
	w.kubectl("apply", "-f", "object.json")
	label("a")
	w.storeForeign("kubectl_manifest", 1, map[string]any{"yaml_body": body, "uid": w.uid("configmap/move-then-labels")})
	for _, mode := range []string{"1", "2"} {
		w.configure(movedFrom("kubectl_manifest") + configMap("move-then-labels", fmt.Sprintf("data = { mode = %q }", mode), ""))
		w.run("apply", "-auto-approve")
		assert.Equal(w, "a/"+mode, w.field("configmap/move-then-labels", "{.metadata.labels.team}/{.data.mode}"))
	}
	label("b")
	assert.Equal(w, "b/2", w.field("configmap/move-then-labels", "{.metadata.labels.team}/{.data.mode}"))
	w.run("plan", "-detailed-exitcode")
}

// newCluster has terraform_data play the cluster, and its provisioner a new cluster's emptiness.
func newCluster(w *workspace) {
	w.settings["config_path"] = "${terraform_data.cluster.output}"
	apply := func(generation int, command string) outcome {
		w.configure(configMap("new-cluster", `data = { a = "1" }`, "") + fmt.Sprintf(`
output "uid" { value = morph_manifest.this.uid }
resource "terraform_data" "cluster" {
  input            = %q
  triggers_replace = %d
  provisioner "local-exec" { command = %q }
}`, w.kubeconfig, generation, command))
		result := w.run("apply", "-auto-approve")
		require.NotEmpty(w, w.uid("configmap/new-cluster"))
		w.run("plan", "-detailed-exitcode")
		return result
	}
	apply(1, "true")
	first := w.uid("configmap/new-cluster")
	assert.ElementsMatch(w, []string{"replace", "update"}, apply(2, "kubectl -n default delete configmap new-cluster").actions)
	second := w.uid("configmap/new-cluster")
	assert.NotEqual(w, first, second)
	apply(3, "true")
	assert.Equal(w, second, w.uid("configmap/new-cluster"))
}

// twinWorkspaces creates the same objects from two workspaces at the same moment.
func twinWorkspaces(left, right *workspace) {
	const count = 30
	var applies sync.WaitGroup
	sides := map[string]*workspace{"left": left, "right": right}
	for side, w := range sides {
		w.configure(fmt.Sprintf(`resource "terraform_data" "start" {
  provisioner "local-exec" { command = "touch ready; timeout 120 sh -c 'until [ -e %s/ready -a -e %s/ready ]; do sleep 0.005; done'" }
}
resource "morph_manifest" "this" {
  count      = %d
  manifest   = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "twin-${count.index}", namespace = "default", labels = { twin = "yes" } }, data = { %s = "1" } }
  depends_on = [terraform_data.start]
}`, left.dir, right.dir, count, side))
		apply := w.cli("apply", "-auto-approve", fmt.Sprint("-parallelism=", count))
		applies.Go(func() { _ = apply.Run() }) // either may lose any object
	}
	applies.Wait()

	var live struct {
		Items []struct {
			Metadata struct{ Name string }
			Data     map[string]string
		}
	}
	require.NoError(left, json.Unmarshal(left.kubectl("get", "configmaps", "--selector=twin", "-o", "json"), &live))
	require.Len(left, live.Items, count)
	states := map[string]string{"left": left.read("terraform.tfstate"), "right": right.read("terraform.tfstate")}
	for _, item := range live.Items {
		assert.Len(left, item.Data, 1, item.Metadata.Name)
		for side, state := range states {
			assert.Equal(left, item.Data[side] != "", strings.Contains(state, fmt.Sprintf("%q", item.Metadata.Name)), "%s in the %s state", item.Metadata.Name, side)
		}
	}
}

// ephemeralObject copies a Secret's value, which reaches no plan, no state and no message.
func ephemeralObject(w *workspace) {
	w.hidden = []string{"tiger-lily", "dGlnZXItbGlseQ"}
	w.kubectl("create", "secret", "generic", "ephemeral-source", "--from-literal=password=tiger-lily")
	w.settings["config_path"] = "${terraform_data.cluster.output}"
	w.configure(fmt.Sprintf("resource \"terraform_data\" \"cluster\" { input = %q }\n", w.kubeconfig) + `
ephemeral "morph_object" "source" {
  api_version = "v1"
  kind        = "Secret"
  name        = "ephemeral-source"
  depends_on  = [terraform_data.cluster]
}

resource "morph_manifest" "this" {
  manifest            = { apiVersion = "v1", kind = "Secret", metadata = { name = "ephemeral-copy", namespace = "default" } }
  manifest_wo         = { stringData = { password = ephemeral.morph_object.source.secret_data.password } }
  manifest_wo_version = 1
}`)
	// The first plan does not know the cluster yet. The second one reads the Secret.
	for _, args := range [][]string{nil, {"-replace=morph_manifest.this"}} {
		w.readPlan(w.run("plan", append(args, "-out=saved.plan")...), []string{"ephemeral-copy"})
		w.requireHidden(w.show("-json", "saved.plan") + w.unzipped("saved.plan"))
		w.run("apply", "saved.plan")
		assert.Equal(w, "dGlnZXItbGlseQ==", w.field("secret/ephemeral-copy", "{.data.password}"))
		w.requireHidden(w.read("terraform.tfstate") + w.privateState())
	}
	w.run("plan", "-detailed-exitcode")
}

// unzipped returns the contents of all files in an archive.
func (w *workspace) unzipped(name string) (text string) {
	archive, err := zip.OpenReader(filepath.Join(w.dir, name))
	require.NoError(w, err)
	defer func() { require.NoError(w, archive.Close()) }()
	require.NotEmpty(w, archive.File)
	for _, file := range archive.File {
		content, err := fs.ReadFile(archive, file.Name)
		require.NoError(w, err)
		text += string(content)
	}
	return text
}

// privateState returns what the state holds in base64.
func (w *workspace) privateState() (text string) {
	var state struct {
		Resources []struct{ Instances []struct{ Private []byte } }
	}
	require.NoError(w, json.Unmarshal([]byte(w.read("terraform.tfstate")), &state))
	for _, resource := range state.Resources {
		for _, instance := range resource.Instances {
			text += string(instance.Private)
		}
	}
	return text
}
