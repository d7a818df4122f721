// Command importer uses every public package, and prints what each makes of the
// manifests in a folder and of the examples of a checkout. Messages are left out, since some are Kubernetes' own.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/morphcheck/morphcheck/check"
	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/dryrun"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/morph"
	"github.com/morphcheck/morphcheck/morphtest"
	"github.com/morphcheck/morphcheck/openapi"
	"github.com/morphcheck/morphcheck/plan"
	"github.com/morphcheck/morphcheck/schema"
	"github.com/morphcheck/morphcheck/validate"
)

var _ = morphtest.Manifests // only a test can call it

func main() {
	folder := os.Args[1]
	registry, err := openapi.Load(openapi.Kubernetes("1.34"), openapi.Path(filepath.Join(folder, "crds")))
	if err != nil {
		log.Fatal(err)
	}
	server, err := dryrun.New(registry)
	if err != nil {
		log.Fatal(err)
	}
	nameless := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "ConfigMap"}}
	fmt.Println("dryrun", apierrors.ReasonForError(server.Create(context.Background(), nameless)))

	report, err := check.Run(context.Background(), check.Config{FS: os.DirFS(os.Args[2]), Paths: []string{"examples/flux"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("check", report.Summary)

	names, _ := filepath.Glob(filepath.Join(folder, "*.yaml"))
	if len(names) == 0 {
		log.Fatal("no manifests in ", folder)
	}
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			log.Fatal(err)
		}
		resources, found := manifest.Parse(name, data)
		fmt.Println(filepath.Base(name), "read", verdict(found))
		for _, resource := range resources {
			fmt.Println(filepath.Base(name), judge(registry, resource))
		}
	}
}

func judge(registry *schema.Registry, resource *manifest.Value) string {
	s, err := registry.For(resource)
	if err != nil {
		return "no schema"
	}
	_, morphed := morph.ToSchema(resource, s)
	config, _ := morph.ToType(resource, tftypes.DynamicPseudoType)
	planner := plan.Planner{Schemas: registry}
	_, planned := planner.Plan(plan.State{}, plan.State{Manifest: config})
	return fmt.Sprint("validate ", verdict(validate.New().Validate(resource, s)), " morph ", verdict(morphed), " plan ", verdict(planned))
}

func verdict(found diag.List) []string {
	var parts []string
	for _, d := range found {
		parts = append(parts, fmt.Sprintf("%s:%s:%s", d.Severity, d.Code, d.Path))
	}
	return parts
}
