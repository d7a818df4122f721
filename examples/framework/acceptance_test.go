//go:build acceptance

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/testkit/testcluster"
)

// shop has a value that the server respells, one that it drops, and one that is unknown at first.
const shop = `
resource "terraform_data" "tag" { input = "1" }
resource "example_manifest" "shop" {
  computed_fields = ["spec.replicas"]
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "shop" }
    spec = {
      replicas = 2
      selector = { matchLabels = { app = "shop" } }
      template = {
        metadata = { labels = { app = "shop" } }
        spec = {
          hostNetwork = false
          containers = [
            { name = "web", image = "web:${terraform_data.tag.output}", resources = { limits = { cpu = "1000m" } } },
            { name = "log", image = "log:1", ports = [{ containerPort = "80" }] },
          ]
        }
      }
    }
  }
}
resource "example_manifest" "certificate" {
  manifest = {
    apiVersion = "certs.example.com/v1"
    kind       = "Certificate"
    metadata   = { name = "shop" }
    spec       = { secretName = "shop", dnsNames = ["shop.example.com"] }
  }
}
output "protocol" {
  value = nonsensitive(example_manifest.shop.object.spec.template.spec.containers[1].ports[0].protocol)
}`

const settings = `
resource "example_manifest" "settings" {
  manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "settings" }, data = { colour = "blue" } }
}`

// folder is where OpenTofu runs.
type folder struct {
	*testing.T
	dir, header string
	environment []string
}

func (f folder) try(command string) (string, error) {
	words := strings.Fields(command)
	process := exec.Command(words[0], words[1:]...)
	process.Dir, process.Env = f.dir, f.environment
	output, err := process.CombinedOutput()
	return string(output), err
}

func (f folder) run(command string) string {
	f.Helper()
	output, err := f.try(command)
	require.NoError(f, err, "%s\n%s", command, output)
	return output
}

func (f folder) configure(config string) {
	require.NoError(f, os.WriteFile(filepath.Join(f.dir, "main.tf"), []byte(f.header+config), 0o600))
}

// apply also requires that the next plan is empty.
func (f folder) apply(config string) string {
	f.Helper()
	f.configure(config)
	output := f.run("tofu apply -auto-approve -no-color")
	f.run("tofu plan -detailed-exitcode -no-color")
	return output
}

func start(t *testing.T) func(*testing.T) folder {
	cluster, plugins := testcluster.Start(t), t.TempDir()
	output, err := exec.Command("go", "build", "-o", filepath.Join(plugins, "terraform-provider-example"), ".").CombinedOutput()
	require.NoError(t, err, "%s", output)
	overrides := filepath.Join(plugins, "cli.rc")
	require.NoError(t, os.WriteFile(overrides, fmt.Appendf(nil, "provider_installation {\n dev_overrides {\n %q = %q\n }\n}", address, plugins), 0o600))
	crds, err := filepath.Abs("../crds")
	require.NoError(t, err)
	header := fmt.Sprintf("terraform {\n required_providers {\n example = { source = %q }\n }\n}\nprovider \"example\" {\n config_path = %q\n crds = [%q]\n}",
		address, cluster.Kubeconfig, crds)
	environment := append(os.Environ(), "KUBECONFIG="+cluster.Kubeconfig, "KUBECACHEDIR="+plugins, "TF_CLI_CONFIG_FILE="+overrides, "CHECKPOINT_DISABLE=1")
	newFolder := func(t *testing.T) folder { return folder{t, t.TempDir(), header, environment} }
	newFolder(t).run("kubectl create -f " + crds)
	newFolder(t).run("kubectl wait --for=condition=Established -f " + crds)
	return newFolder
}

func TestTheResourceOnARealServer(t *testing.T) {
	newFolder := start(t)

	t.Run("create, update, drift, replace and destroy", func(t *testing.T) {
		f := newFolder(t)
		assert.Contains(t, f.apply(shop), `protocol = "TCP"`)

		f.run("kubectl scale deployment/shop --replicas=5")
		edited := strings.Replace(shop, "log:1", "log:2", 1)
		assert.Contains(t, f.apply(edited), "0 added, 1 changed, 0 destroyed")
		assert.Equal(t, "5log:2", f.run("kubectl get deployment/shop -o jsonpath={.spec.replicas}{..containers[1].image}"))

		f.run(`kubectl patch deployment/shop --type=json -p [{"op":"remove","path":"/spec/template/spec/containers/0/resources"}]`)
		assert.Contains(t, f.apply(edited), "0 added, 1 changed, 0 destroyed")
		assert.Equal(t, "1", f.run("kubectl get deployment/shop -o jsonpath={..limits.cpu}"))

		assert.Contains(t, f.apply(strings.ReplaceAll(edited, `{ name = "shop" }`, `{ name = "store" }`)), "2 added, 0 changed, 2 destroyed")
		f.run("tofu destroy -auto-approve")
		assert.Empty(t, f.run("kubectl get deployments,certificates -o name"))
	})

	t.Run("import, and an object that someone else has made again", func(t *testing.T) {
		f := newFolder(t)
		f.run("kubectl create configmap settings --from-literal=colour=red")
		f.configure(settings)
		output, _ := f.try("tofu apply -auto-approve -no-color")
		assert.Contains(t, output, "exists already")

		f.run("tofu import example_manifest.settings v1,ConfigMap,default,settings")
		assert.Contains(t, f.apply(settings), "0 added, 1 changed, 0 destroyed")
		assert.Equal(t, "blue", f.run("kubectl get configmap/settings -o jsonpath={.data.colour}"))

		f.run("kubectl delete configmap settings")
		f.run("kubectl create configmap settings")
		output, _ = f.try("tofu destroy -auto-approve -refresh=false -no-color")
		assert.Contains(t, output, "Cannot delete the object")
		f.run("tofu destroy -auto-approve")
		f.run("kubectl get configmap/settings")
	})

	t.Run("a mistake fails the plan", func(t *testing.T) {
		f := newFolder(t)
		f.configure(strings.Replace(shop, "containerPort", "containerPrt", 1))
		output, err := f.try("tofu plan -no-color")
		assert.Error(t, err)
		assert.Contains(t, strings.Join(strings.Fields(output), " "), `containers[1].ports[0].containerPrt: unknown field; did you mean "containerPort"?`)
	})
}
