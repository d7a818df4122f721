package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/testkit/testgen"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

const (
	kubeconformSource = "github.com/yannh/kubeconform/cmd/kubeconform@v0.8.0"
	raceRelease       = "1.34"
	bulkSize          = 50_000
)

// writeWorkload repeats documents up to a count, in files of 100.
func writeWorkload(folder string, documents []string, count int) error {
	for first := 0; first < count; first += 100 {
		var text []byte
		for i := first; i < min(first+100, count); i++ {
			text = fmt.Appendf(text, "---\n%s\n", strings.TrimRight(documents[i%len(documents)], "\n"))
		}
		if err := writeFile(filepath.Join(folder, fmt.Sprintf("%07d.yaml", first)), text); err != nil {
			return err
		}
	}
	return nil
}

func printRace(work, corpus string) error {
	crds, manifests := []string{"examples/crds"}, []string{"examples/manifests"}
	if corpus != "" {
		crds, _ = filepath.Glob(filepath.Join(corpus, "*", "crds"))
		manifests, _ = filepath.Glob(filepath.Join(corpus, "*", "real"))
	}
	schemas := filepath.Join(work, "schemas")
	documents, err := validDocuments(crds, manifests, schemas)
	if err != nil {
		return err
	}
	morphcheck, err := install(work, "morphcheck", "./cmd/morphcheck")
	if err != nil {
		return err
	}
	kubeconform, err := install(work, "kubeconform", kubeconformSource)
	if err != nil {
		return err
	}
	ours := []string{"-k", raceRelease}
	for _, folder := range crds {
		ours = append(ours, "--crd", folder)
	}
	theirs := []string{"-strict", "-schema-location", schemas + "/{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json"}

	fmt.Printf("\n| Resources (of %d distinct) | morphcheck | kubeconform | Speed |\n|---|---|---|---|\n", len(documents))
	for _, job := range []struct{ size, runs int }{{bulkSize, 3}, {1, 21}} {
		input := filepath.Join(work, fmt.Sprint("race", job.size))
		if err := writeWorkload(input, documents, job.size); err != nil {
			return err
		}
		var ourCosts, theirCosts []cost
		for range job.runs {
			our, ourErr := measure(0, morphcheck, append(ours, input)...)
			their, theirErr := measure(0, kubeconform, append(theirs, input)...)
			if err := errors.Join(ourErr, theirErr); err != nil {
				return err
			}
			ourCosts, theirCosts = append(ourCosts, our), append(theirCosts, their)
		}
		our, their := median(ourCosts), median(theirCosts)
		fmt.Printf("| %d | %s | %s | %.2fx |\n", job.size, our, their, their.wall.Seconds()/our.wall.Seconds())
	}
	return nil
}

// validDocuments returns the text of each resource that has no diagnostic, and
// writes the JSON schemas that kubeconform needs for them.
func validDocuments(crds, manifests []string, schemas string) ([]string, error) {
	run, err := check.Prepare(context.Background(), manifests, check.Options{CRDs: crds, KubernetesVersion: raceRelease})
	if err != nil {
		return nil, err
	}
	var documents []string
	var errs []error
	written := map[*kinds.Kind]bool{}
	_, err = run.Each(func(result check.Result) {
		if result.Status != check.Valid || len(result.Diagnostics) > 0 {
			return
		}
		text, err := os.ReadFile(result.File)
		found := slices.DeleteFunc(slices.Collect(yamljson.Split("", text)), func(d yamljson.Document) bool { return int(d.Start.Line) > result.Line })
		if errs = append(errs, err); len(found) > 0 {
			documents, written[result.Schema.Kind()] = append(documents, string(found[len(found)-1].Text)), true
		}
	})
	for kind := range written {
		_, version := kinds.SplitAPIVersion(kind.APIVersion)
		text, _ := json.Marshal(jsonSchema(kind.Root)) // plain data always encodes
		errs = append(errs, writeFile(filepath.Join(schemas, cmp.Or(kind.Group, version), strings.ToLower(kind.Kind)+"_"+version+".json"), text))
	}
	if len(documents) == 0 {
		errs = append(errs, errors.New("found no valid resource to race on"))
	}
	return documents, errors.Join(append(errs, err)...)
}

// jsonSchema gives kubeconform the types, fields and enums of a node. Leaving out
// the other constraints only makes its work lighter.
func jsonSchema(node *kinds.Node) testgen.Object {
	schema := testgen.Object{}
	if node == nil || node.Cyclic || node.Shape == kinds.Any {
		return schema
	}
	schema["type"] = append(map[kinds.Shape][]string{
		kinds.Bool: {"boolean"}, kinds.Integer: {"integer"}, kinds.Number: {"number"}, kinds.String: {"string"}, kinds.List: {"array"},
		kinds.Object: {"object"}, kinds.IntOrString: {"integer", "string"}, kinds.Quantity: {"number", "string"},
	}[node.Shape], "null")
	if len(node.Enum) > 0 && !node.GoTyped {
		allowed := []any{nil}
		for _, value := range node.Enum {
			allowed = append(allowed, value.ToGo())
		}
		schema["enum"] = slices.CompactFunc(allowed, func(a, b any) bool { return a == nil && b == nil })
	}
	if node.Shape == kinds.List {
		schema["items"] = jsonSchema(node.Items)
	}
	if node.Shape == kinds.Object {
		properties := testgen.Object{}
		for _, property := range node.Properties {
			properties[property.Name] = jsonSchema(property.Node)
		}
		schema["properties"], schema["additionalProperties"] = properties, node.PreserveUnknown
		if node.Values != nil {
			schema["additionalProperties"] = jsonSchema(node.Values)
		}
	}
	return schema
}
