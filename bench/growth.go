package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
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
	// command comes before the input. In it, BASE stands for a folder beside the input.
	command string
}

// arguments returns the command line for an input that was written to a folder.
func (d dimension) arguments(folder string) []string {
	arguments := strings.Fields(d.command)
	for i := range arguments {
		arguments[i] = strings.Replace(arguments[i], "BASE", filepath.Join(folder, "base"), 1)
	}
	return append(arguments, "--crd", filepath.Join(folder, "crds"), filepath.Join(folder, "input"))
}

const thingHeader = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\nspec:\n"

const thingSchema = `{"type": "object", "properties": {
	"map": {"type": "object", "additionalProperties": {"type": "string", "maxLength": 20}},
	"set": {"type": "array", "x-kubernetes-list-type": "set", "items": {"type": "string"}},
	"keyed": {"type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"],
		"items": {"type": "object", "required": ["name"], "properties": {"name": {"type": "string"}, "size": {"type": "integer", "default": 1}}}},
	"ruled": {"type": "array", "items": {"type": "integer"}, "x-kubernetes-validations": [{"rule": "self.all(a, a >= 0)"}]},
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

// withBase also writes a base, in which each item has another size.
func withBase(write func(string, int) error) func(string, int) error {
	return func(folder string, size int) error {
		if err := write(folder, size); err != nil {
			return err
		}
		text, err := os.ReadFile(filepath.Join(folder, "input", "thing.yaml"))
		if err != nil {
			return err
		}
		return writeFile(filepath.Join(folder, "base", "thing.yaml"), bytes.ReplaceAll(text, []byte("size: 2"), []byte("size: 3")))
	}
}

// misspellings returns keys of a fixed seed, each near the names of a few fields.
func misspellings(count int) string {
	random := rand.New(rand.NewPCG(1, 1))
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "  %s%d: 1\n", []string{"map", "set", "keyed", "free"}[random.IntN(4)], i)
	}
	return text.String()
}

func manifestBlock(count, spec string) string {
	return "resource \"morph_manifest\" \"a\" {\n  count = " + count + "\n  manifest = {\n    apiVersion = \"example.com/v1\"\n    kind = \"Thing\"\n" +
		"    metadata = { name = \"a${count.index}\" }\n    spec = {\n      " + spec + "\n    }\n  }\n}\n"
}

// workloads returns pods that share a label, each with a ConfigMap and a Service. Every other one misspells both names.
// The names have no digits, so that any two could be near misses.
func workloads(count int) string {
	const app = `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings-ID, namespace: shop}, data: {mode: a}}
---
{apiVersion: v1, kind: Pod, metadata: {name: ID, namespace: shop, labels: {tier: web, app: orders-ID}}, spec: {containers: [
  {name: a, image: a, ports: [{name: http, containerPort: 80}], env: [{name: A, valueFrom: {configMapKeyRef: {name: settings-MEANT, key: mode}}}]}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: ID, namespace: shop}, spec: {selector: {tier: web, app: orders-MEANT}, ports: [{port: 80, targetPort: http}]}}
---
`
	random := rand.New(rand.NewPCG(1, 1))
	var text strings.Builder
	for i := range count {
		id := make([]byte, 8)
		for j := range id {
			id[j] = byte('a' + random.IntN(26))
		}
		text.WriteString(strings.NewReplacer("ID", string(id), "MEANT", string(id[i%2:])).Replace(app))
	}
	return text.String()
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
	sized := thing("keyed", "  - {name: item%d, size: 2}\n")
	return []dimension{
		{name: "Resources, in files of 100", usual: 10_000, write: writeResources},
		{name: "Resources, in one file", usual: 10_000, write: oneFile("all.yaml", func(size int) string {
			return repeat(strings.Replace(thingHeader, "name: a", "name: a%d", 1)+"  set: [a]\n---\n", size)
		})},
		{name: "Workloads with references and selectors", usual: 2000, write: oneFile("apps.yaml", workloads)},
		{name: "CRDs, each one used", usual: 100, write: writeCRDs},
		{name: "Keys in one map", usual: 10_000, write: thing("map", "    key%d: value\n")},
		{name: "Items in one keyed list", usual: 10_000, write: thing("keyed", "  - name: item%d\n")},
		{name: "Items in one set", usual: 10_000, write: thing("set", "  - item%d\n")},
		{name: "Items under a CEL `all`", usual: 9000, write: thing("ruled", "  - %d\n")},
		{name: "Items of an update", usual: 5000, write: withBase(sized), command: "--base BASE"},
		{name: "Changes in a `diff`", usual: 5000, exitCode: 1, write: withBase(sized), command: "diff BASE"},
		{name: "Items in a `dry-run`", usual: 5000, write: sized, command: "dry-run"},
		{name: "Errors in one file", usual: 5000, exitCode: 1, write: thing("keyed", "  - nmae: item%d\n")},
		{name: "Unknown fields in one object", usual: 5000, exitCode: 1, write: oneFile("thing.yaml", func(size int) string { return thingHeader + misspellings(size) })},
		{name: "Repeated keys in a List", usual: 5000, write: oneFile("list.yaml", func(size int) string {
			return "apiVersion: v1\nkind: List\nitems:\n" + repeat("- {apiVersion: v1, kind: ConfigMap, metadata: {name: a%d}, data: {a: b, a: c}}\n", size)
		})},
		{name: "Levels of nesting", usual: 990, write: oneFile("deep.yaml", func(size int) string {
			return thingHeader + "  free: " + strings.Repeat("{a: ", size) + "1" + strings.Repeat("}", size) + "\n"
		})},
		{name: "Instances of one `count`", usual: 1000, write: oneFile("main.tf", func(size int) string { return manifestBlock(fmt.Sprint(size), `set = ["a"]`) })},
		{name: "Lines with `$` and `%` in a heredoc", usual: 10_000, write: oneFile("main.tf", func(size int) string {
			return manifestBlock("1", "free = <<END\n"+repeat("$a %%b %d\n", size)+"END")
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
				if runs[k], err = measure(d.exitCode, morphcheck, d.arguments(folder)...); err != nil {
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
