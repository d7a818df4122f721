//go:build acceptance

package provider_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/testkit/testtyped"
)

// moveFromTyped applies typed resources with hashicorp/kubernetes, and then the blocks that "morphcheck hcl" writes for them.
func moveFromTyped(w *workspace, plugins string) {
	w.hidden = []string{"tiger-lily", "dGlnZXItbGlseQ"}
	w.write("cli.rc", fmt.Sprintf("provider_installation {\n  dev_overrides {\n    %q = %q\n    \"hashicorp/kubernetes\" = %q\n  }\n}\n",
		address, plugins, testtyped.ProviderFolder(w)))
	w.write("kubernetes.tf", fmt.Sprintf("provider \"kubernetes\" {\n  config_path = %q\n}\n", w.kubeconfig))
	typed := w.config("1.tf")
	w.configure(typed)
	w.run("apply", "-auto-approve")
	w.kubectl("patch", "pvc/from-typed", "--field-manager=kube-controller-manager", "-p", `{"spec":{"volumeName":"bound"}}`)
	content := func() string {
		return string(w.kubectl("get", "deployment/from-typed", "service/from-typed", "secret/from-typed", "pvc/from-typed", "-o",
			`jsonpath={range .items[*]}{.metadata.uid} {.metadata.generation} {.metadata.labels} {.spec} {.type} {.data}{"\n"}{end}`))
	}
	before := content()

	command := filepath.Join(w.TempDir(), "morphcheck")
	output, err := exec.Command("go", "build", "-o", command, "../../cmd/morphcheck").CombinedOutput()
	require.NoError(w, err, "%s", output)
	written, err := w.command(command, "hcl", "main.tf").Output()
	require.NoError(w, err)
	require.Equal(w, 4, strings.Count(string(written), "moved {"), "%s", written)
	moved := typed[:strings.Index(typed, "resource ")] + string(written)
	w.configure(moved)
	planned := w.run("plan", "-out=saved.plan")
	assert.Equal(w, []string{"update", "update", "update", "update"}, planned.actions)
	assert.NotContains(w, planned.warnings, "keeps them")
	w.readPlan(planned, nil)
	w.run("apply", "saved.plan")
	assert.Equal(w, before, content())
	w.run("plan", "-detailed-exitcode")

	// The fields are the new resources' own: they change with no conflict.
	w.configure(strings.Replace(moved, "example.com/app:1", "example.com/app:2", 1))
	w.run("apply", "-auto-approve")
	assert.Equal(w, "example.com/app:2", w.field("deployment/from-typed", "{.spec.template.spec.containers[0].image}"))
}
