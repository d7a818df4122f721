package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const (
	kustomizeSource = "sigs.k8s.io/kustomize/kustomize/v5@v5.7.1"
	applications    = 50
	// rootLoop is what a repository's CI does without morphcheck.
	rootLoop = `set -euo pipefail; for root in "$1"/*/overlays/*; do "$2" build "$root" | "$3" -strict -schema-location "$4"; done`
)

var environments = [...]string{"dev", "test", "staging", "live"}

// writeRoots gives each application a base of the example's resources, and an overlay for each environment.
func writeRoots(folder string) error {
	resources, err := os.ReadFile("examples/manifests/shop.yaml")
	errs := []error{err}
	for i := range applications {
		application := filepath.Join(folder, fmt.Sprint("app", i))
		errs = append(errs, writeFile(filepath.Join(application, "base", "shop.yaml"), resources),
			writeFile(filepath.Join(application, "base", "kustomization.yaml"), []byte("resources: [shop.yaml]\n")))
		for replicas, environment := range environments {
			overlay := filepath.Join(application, "overlays", environment)
			errs = append(errs, writeFile(filepath.Join(overlay, "kustomization.yaml"), fmt.Appendf(nil, `resources: [../../base]
namespace: %s
namePrefix: app%d-
labels:
  - pairs: {environment: %[1]s}
configMapGenerator:
  - name: settings
    literals: [ENVIRONMENT=%[1]s]
patches:
  - path: replicas.yaml
`, environment, i)), writeFile(filepath.Join(overlay, "replicas.yaml"),
				fmt.Appendf(nil, "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: shop}\nspec: {replicas: %d}\n", replicas+1)))
		}
	}
	return errors.Join(errs...)
}

func printKustomize(work string) error {
	const runs = 3
	roots, schemas, generated := filepath.Join(work, "roots"), filepath.Join(work, "root-schemas"), filepath.Join(work, "generated.yaml")
	if err := errors.Join(writeRoots(roots), writeFile(generated, []byte("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"))); err != nil {
		return err
	}
	if _, err := validDocuments([]string{"examples/crds"}, []string{"examples/manifests", generated}, schemas); err != nil {
		return err
	}
	var programs []string
	for _, program := range [...][2]string{{"morphcheck", "./cmd/morphcheck"}, {"kustomize", kustomizeSource}, {"kubeconform", kubeconformSource}} {
		path, err := install(work, program[0], program[1])
		if err != nil {
			return err
		}
		programs = append(programs, path)
	}
	var ourCosts, theirCosts []cost
	for range runs {
		our, ourErr := measure(0, programs[0], "-k", raceRelease, "--crd", "examples/crds", roots)
		their, theirErr := measure(0, "bash", "-c", rootLoop, "loop", roots, programs[1], programs[2], schemas+"/{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json")
		if err := errors.Join(ourErr, theirErr); err != nil {
			return err
		}
		ourCosts, theirCosts = append(ourCosts, our), append(theirCosts, their)
	}
	our, their := median(ourCosts), median(theirCosts)
	_, release, _ := strings.Cut(kustomizeSource, "@")
	fmt.Printf("\n| Roots | morphcheck | kustomize %s and kubeconform, in a loop | Speed |\n|---|---|---|---|\n| %d | %s | %.3f s | %.1fx |\n",
		release, applications*len(environments), our, their.wall.Seconds(), their.wall.Seconds()/our.wall.Seconds())
	return nil
}
