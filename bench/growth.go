package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/morphcheck/morphcheck/internal/testkit/testgen"
)

// A dimension is one way in which an input can grow.
type dimension struct {
	name     string
	usual    int
	exitCode int
	write    func(folder string, size int) error
}

const thingHeader = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\nspec:\n"

const thingSchema = `{"type": "object", "properties": {
	"map": {"type": "object", "additionalProperties": {"type": "string", "maxLength": 20}},
	"set": {"type": "array", "x-kubernetes-list-type": "set", "items": {"type": "string"}},
	"keyed": {"type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"],
		"items": {"type": "object", "required": ["name"], "properties": {"name": {"type": "string"}, "size": {"type": "integer", "default": 1}}}},
	"free": {"x-kubernetes-preserve-unknown-fields": true}}}`

func repeat(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

// oneFile writes an input beside the CRD of Thing.
func oneFile(name string, text func(size int) string) func(string, int) error {
	return func(folder string, size int) error {
		var spec testgen.Object
		if err := json.Unmarshal([]byte(thingSchema), &spec); err != nil {
			return err
		}
		if err := writeFile(filepath.Join(folder, "crds", "thing.json"), testgen.CRD("example.com", "Thing", spec)); err != nil {
			return err
		}
		return writeFile(filepath.Join(folder, "input", name), []byte(text(size)))
	}
}

func thing(field, itemFormat string) func(string, int) error {
	return oneFile("thing.yaml", func(size int) string { return thingHeader + "  " + field + ":\n" + repeat(itemFormat, size) })
}

func writeResources(folder string, size int) error {
	text, err := os.ReadFile("examples/manifests/shop.yaml")
	if err != nil {
		return err
	}
	if err := os.CopyFS(filepath.Join(folder, "crds"), os.DirFS("examples/crds")); err != nil {
		return err
	}
	return writeWorkload(filepath.Join(folder, "input"), strings.Split(string(text), "---\n"), size)
}

func writeCRDs(folder string, size int) error {
	samples, err := generateCRDs(filepath.Join(folder, "crds"), size)
	var text []byte
	for _, s := range samples {
		object, _ := json.Marshal(s.object) // plain data always encodes
		text = append(append(text, object...), '\n')
	}
	if err != nil {
		return err
	}
	return writeFile(filepath.Join(folder, "input", "objects.json"), text)
}

func dimensions() []dimension {
	return []dimension{
		{"Resources, in files of 100", 10_000, 0, writeResources},
		{"Resources, in one file", 10_000, 0, oneFile("all.yaml", func(size int) string { return repeat(thingHeader+"  set: [a%d]\n---\n", size) })},
		{"CRDs, each one used", 100, 0, writeCRDs},
		{"Keys in one map", 10_000, 0, thing("map", "    key%d: value\n")},
		{"Items in one keyed list", 10_000, 0, thing("keyed", "  - name: item%d\n")},
		{"Items in one set", 10_000, 0, thing("set", "  - item%d\n")},
		{"Errors in one file", 10_000, 1, thing("keyed", "  - nmae: item%d\n")},
		{"Levels of nesting", 990, 0, oneFile("deep.yaml", func(size int) string {
			return thingHeader + "  free: " + strings.Repeat("{a: ", size) + "1" + strings.Repeat("}", size) + "\n"
		})},
		{"Instances of one for_each", 1000, 0, oneFile("main.tf", func(size int) string {
			return "resource \"morph_manifest\" \"a\" {\n  for_each = toset([" + repeat(`"name%d", `, size) + "])\n" +
				"  manifest = { apiVersion = \"example.com/v1\", kind = \"Thing\", metadata = { name = each.key, namespace = \"a\" } }\n}\n"
		})},
	}
}

func printGrowth(work string) error {
	morphcheck, err := install(work, "morphcheck", "./cmd/morphcheck")
	if err != nil {
		return err
	}
	fmt.Print("\n| What grows | Size | At that size | At ten times | Time | Memory |\n|---|---|---|---|---|---|\n")
	for i, d := range dimensions() {
		var costs [2]cost
		for j, size := range []int{d.usual, 10 * d.usual} {
			folder := filepath.Join(work, fmt.Sprintf("growth%d-%d", i, size))
			if err := d.write(folder, size); err != nil {
				return err
			}
			runs := make([]cost, 3)
			for k := range runs {
				if runs[k], err = measure(d.exitCode, morphcheck, "--crd", filepath.Join(folder, "crds"), filepath.Join(folder, "input")); err != nil {
					return err
				}
			}
			costs[j] = median(runs)
		}
		fmt.Printf("| %s | %d | %s | %s | %.1fx | %.1fx |\n", d.name, d.usual, costs[0], costs[1],
			costs[1].wall.Seconds()/costs[0].wall.Seconds(), costs[1].mib/costs[0].mib)
	}
	return nil
}
