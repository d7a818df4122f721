//go:build acceptance

package provider_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// moveFrom starts from the state that a release of hashicorp/kubernetes wrote for
// testdata/moved/1.tf under crds.yaml. The CRD has gained a free-form field since.
func moveFrom(w *workspace, release string) {
	namespace, stored := "from-"+strings.ReplaceAll(release, ".", "-"), w.read("state-"+release+".json")
	w.kubectl("apply", "--server-side", "-f", "crds-2.yaml")
	w.kubectl("wait", "--for=condition=Established", "-f", "crds-2.yaml")
	var state struct {
		Resources []struct {
			Name      string
			Instances []struct {
				Attributes struct {
					Manifest struct{ Value json.RawMessage }
				}
			}
		}
	}
	require.NoError(w, json.Unmarshal([]byte(stored), &state))
	var moves string
	for _, resource := range state.Resources {
		manager := map[bool]string{true: "platform", false: "Terraform"}[resource.Name == "service"]
		w.write("object.json", strings.ReplaceAll(string(resource.Instances[0].Attributes.Manifest.Value), `"8080"`, "8080"))
		w.kubectl("apply", "--server-side", "--field-manager", manager, "--namespace", namespace, "-f", "object.json")
		moves += fmt.Sprintf("moved {\n  from = kubernetes_manifest.%s\n  to = morph_manifest.%[1]s\n}\n", resource.Name)
	}
	// Under our address, the old provider need not be installed.
	w.write("terraform.tfstate", strings.ReplaceAll(stored, "registry.opentofu.org/hashicorp/kubernetes", address))
	w.write("terraform.tfvars", fmt.Sprintf("namespace = %q", namespace))

	w.configure(w.config("1.tf") + moves)
	assert.Equal(w, []string{"move", "move", "update"}, slices.Sorted(slices.Values(w.run("apply", "-auto-approve").actions)), "only the Secret is written")
	w.run("plan", "-detailed-exitcode")

	dropped, objects := `dropped|"old"|externalIPs`, []string{"get", "--namespace", namespace, "secret,service,bundle.moved.example.com", "-o", "json"}
	require.Len(w, regexp.MustCompile(dropped).FindAll(w.kubectl(objects...), -1), 3)
	w.configure(regexp.MustCompile(`.*dropped.*`).ReplaceAllString(w.config("1.tf"), ""))
	assert.Equal(w, []string{"update", "update", "update"}, w.run("apply", "-auto-approve").actions)
	assert.NotRegexp(w, dropped, string(w.kubectl(objects...)))
	w.run("plan", "-detailed-exitcode")
}

func shortPlan(w *workspace) {
	rename := strings.NewReplacer("autoscaler-owns-replicas", "web", `computed_fields = ["spec.replicas"]`, "")
	w.configure(rename.Replace(w.config("1.tf")))
	w.run("apply", "-auto-approve")
	w.configure(rename.Replace(w.config("2.tf")))
	w.run("plan", "-out=saved.plan")
	text := w.show("-no-color", "saved.plan")
	text = text[strings.Index(text, "  # morph_manifest.this"):strings.Index(text, "\nPlan:")]
	w.Log("\n" + text)
	assert.LessOrEqual(w, strings.Count(text, "\n"), 46)
}

func configMap(name, fields, blocks string) string {
	return fmt.Sprintf(`resource "morph_manifest" "this" {
  manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = %q, namespace = "default" }, %s }
  %s
}`, name, fields, blocks)
}

// refusals are those that no plan can foresee. Each leaves the state as it was.
func refusals(w *workspace) {
	w.kubectl("create", "configmap", "refusals")
	w.configure(configMap("refusals", `data = { a = "1" }`, ""))
	assert.Contains(w, w.try("apply", "-auto-approve").errors, `import it with the ID "apiVersion=v1,kind=ConfigMap,namespace=default,name=refusals"`)
	w.kubectl("delete", "configmap", "refusals")
	assert.Equal(w, []string{"create"}, w.run("apply", "-auto-approve").actions)

	w.kubectl("patch", "configmap", "refusals", "--field-manager=operator", "-p", `{"data":{"a":"2"},"immutable":true}`)
	assert.Regexp(w, `(?s)conflict with "operator".*\.data\.a.*force_conflicts`, w.try("apply", "-auto-approve").errors)

	w.configure(configMap("refusals", `data = { a = "1" }`, "on_immutable = \"fail\"\nfield_manager { force_conflicts = true }"))
	assert.Regexp(w, `(?s)immutable.*-replace`, w.try("apply", "-auto-approve").errors)
	w.run("apply", "-auto-approve", "-replace=morph_manifest.this")
	w.run("plan", "-detailed-exitcode")
}

func finalizer(w *workspace) {
	w.configure(configMap("finalizer", "", `timeouts { delete = "3s" }`))
	w.run("apply", "-auto-approve")
	w.kubectl("patch", "configmap", "finalizer", "-p", `{"metadata":{"finalizers":["example.com/hold"]}}`)
	assert.Contains(w, w.try("destroy", "-auto-approve").errors, "held by the finalizers example.com/hold")
	assert.Contains(w, w.show(), "morph_manifest.this")

	w.kubectl("patch", "configmap", "finalizer", "-p", `{"metadata":{"finalizers":null}}`)
	w.run("destroy", "-auto-approve")
	assert.NotContains(w, w.show(), "morph_manifest.this")
}

func waitTimesOut(w *workspace) {
	w.configure(configMap("wait", "", `wait { fields = { "data.ready" = "^yes$" } }`+"\n"+`timeouts { create = "3s" }`))
	assert.Contains(w, w.try("apply", "-auto-approve").errors, "data.ready is not set")
	assert.Equal(w, []string{"replace"}, w.run("plan").actions, "the object is in the state, tainted")

	w.configure(configMap("wait", `data = { ready = "yes" }`, `wait { fields = { "data.ready" = "^yes$" } }`))
	w.run("apply", "-auto-approve")
}

func interrupt(w *workspace) {
	w.configure(configMap("interrupt", "", `wait { fields = { "data.ready" = "*" } }`+"\n"+`timeouts { create = "5m" }`))
	var output strings.Builder
	apply := w.cli("apply", "-auto-approve", "-no-color")
	apply.Stdout, apply.Stderr = &output, &output
	require.NoError(w, apply.Start())
	require.Eventually(w, func() bool { return w.command("kubectl", "get", "configmap", "interrupt").Run() == nil }, 2*time.Minute, 200*time.Millisecond)
	require.NoError(w, apply.Process.Signal(os.Interrupt))
	require.Error(w, apply.Wait())
	assert.Contains(w, output.String(), "Interrupted")
	assert.Contains(w, w.show(), "morph_manifest.this")
}

// moveFromKubectl starts from the state that alekc/kubectl wrote for one object by client-side
// apply and one by server-side apply. That of gavinbunney/kubectl has the same attributes.
func moveFromKubectl(w *workspace) {
	stored, moves := w.read("state-alekc-2.1.3.json"), ""
	var state struct {
		Resources []struct {
			Name      string
			Instances []struct{ Attributes map[string]any }
		}
	}
	require.NoError(w, json.Unmarshal([]byte(stored), &state))
	for _, resource := range state.Resources {
		attributes := resource.Instances[0].Attributes
		w.write("object.yaml", attributes["yaml_body"].(string))
		w.kubectl("apply", fmt.Sprint("--server-side=", attributes["server_side_apply"]), "-f", "object.yaml")
		uid := w.kubectl("get", "-f", "object.yaml", "-o", "jsonpath={.metadata.uid}")
		stored = strings.ReplaceAll(stored, attributes["uid"].(string), string(uid))
		moves += fmt.Sprintf("moved {\n  from = kubectl_manifest.%s\n  to = morph_manifest.%[1]s\n}\n", resource.Name)
	}
	w.write("terraform.tfstate", strings.ReplaceAll(stored, "registry.opentofu.org/alekc/kubectl", address))
	w.configure(w.config("1.tf") + moves)
	assert.Equal(w, []string{"move", "update"}, slices.Sorted(slices.Values(w.run("apply", "-auto-approve").actions)), "only the Secret is written")

	w.configure(strings.ReplaceAll(w.config("1.tf"), `, dropped = "b"`, ""))
	assert.Equal(w, []string{"update", "update"}, w.run("apply", "-auto-approve").actions)
	assert.Equal(w, `{"kept":"a"} {"kept":"YQ=="}`,
		string(w.kubectl("get", "configmap/from-kubectl", "secret/from-kubectl", "-o", "jsonpath={.items[*].data}")))
	w.run("plan", "-detailed-exitcode")
}

func generatedConfig(w *workspace) {
	w.kubectl("apply", "-f", "existing.yaml")
	content := func() string {
		return string(w.kubectl("get", "-f", "existing.yaml", "-o", "jsonpath={.items[*]['metadata.uid', 'metadata.labels', 'spec', 'data']}"))
	}
	before := content()
	w.configure(w.config("1.tf"))
	w.run("plan", "-generate-config-out=generated.tf")
	generated := w.read("generated.tf")
	assert.Contains(w, generated, "example.com/app:1")
	assert.NotRegexp(w, "uid|resourceVersion|status|clusterIP|terminationMessage|backoffLimit|last-applied|sesame|c2VzYW1l", generated)

	assert.NotContains(w, w.run("apply", "-auto-approve").actions, "replace")
	assert.Equal(w, before, content())
	w.run("plan", "-detailed-exitcode")
}
