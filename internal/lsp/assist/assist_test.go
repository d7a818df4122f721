package assist_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/lsp/assist"
)

const (
	pod     = "apiVersion: v1\nkind: Pod\n"
	release = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nspec:\n  values:\n"
)

var chart = assist.ChartFiles{
	Values: []byte("# -- How many pods to run.\nreplicaCount: 1\nimage:\n  ## @param image.tag The <image>'s tag\n  tag: stable\n  policy: Never\ncache: {size: 2}\nhosts: [{name: a}]\n"),
	Schema: []byte(`{"properties": {"image": {"$ref": "#/$defs/image"}, "mode": {"type": ["string", "null"], "enum": ["on", "fast"], "default": "fast"}},
		"$defs": {"image": {"required": ["policy"], "allOf": [{"properties": {"policy": {"description": "When to pull.", "enum": ["Always", "Never"]}, "base": {"$ref": "#/$defs/image"}}}]}}}`),
	Subcharts: map[string]assist.ChartFiles{"cache": {Values: []byte("# Megabytes.\nsize: 1\npersist: false\n")}},
}

func schemas(t testing.TB, isValues bool) assist.Schemas {
	catalog, err := load.New("1.34")
	require.NoError(t, err)
	registry := catalog.Registry()
	return assist.Schemas{Registry: func() *kinds.Registry { return registry }, Values: func() *kinds.Node {
		if isValues {
			return assist.ValuesSchema(chart)
		}
		return nil
	}}
}

// cut returns a text without its "^", and the line and the column of that.
func cut(marked string) (text string, line, column int) {
	before, after, _ := strings.Cut(marked, "^")
	return before + after, strings.Count(before, "\n"), utf8.RuneCountInString(before[strings.LastIndex(before, "\n")+1:])
}

// completed returns the cursor's line after each completion.
func completed(marked string, schemas assist.Schemas) (lines []string) {
	text, line, column := cut(marked)
	completions, span := assist.Complete(text, line, column, schemas)
	characters := []rune(strings.TrimSuffix(strings.Split(text, "\n")[line], "\r"))
	for _, completion := range completions {
		lines = append(lines, string(characters[:span.Start])+completion.Text+string(characters[span.End:]))
	}
	return lines
}

func TestCompletionOfManifests(t *testing.T) {
	known := schemas(t, false)
	for marked, want := range map[string]string{
		"^":                                 "apiVersion: ",
		pod + "sp^":                         "spec:",
		pod + "spec:\n  ^\n  a: [\n":        "  hostname: ",
		pod + "spec:\r\n  host^\r\n":        "  hostname: ",
		pod + "spec:\n  host^nme: a\n":      "  hostname: a",
		pod + "spec:\n  containers:\n  - ^": "  - image: ",
		pod + "spec:\n  containers:\n    - name: a\n      imagePu^\n      image: a\n":      "      imagePullPolicy: ",
		pod + "spec:\n  containers:\n  - name: a\n    args:\n    - |\n      a: b\n  rest^": "  restartPolicy: ",
		pod + "spec:\n  restartPolicy: ^":                                                  "  restartPolicy: Never",
		pod + "spec:\n  restartPolicy:^":                                                   "  restartPolicy: Never",
		pod + "spec:\n  restartPolicy: \"N^\" # why":                                       "  restartPolicy: \"Never\" # why",
		pod + "spec: &a\n  hostPID: t^":                                                    "  hostPID: true",
		pod + "metadata: {annotations: {a: \"🛒\"}, na^}":                                   "metadata: {annotations: {a: \"🛒\"}, name: }",
		pod + "spec: {containers: [{name: a},\n  {ports: [{protocol: ^":                    "  {ports: [{protocol: UDP",
		"spec:\n  repl^\nkind: Deployment\n":                                               "  replicas: ",
		pod + "---\napiVersion: apps/v1\nkind: ^\n---\n" + pod:                             "kind: Deployment",
		"kind: Dep^":                     "kind: Deployment",
		"apiVersion: ^\nkind: CronJob\n": "apiVersion: batch/v1",
		"apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nspec:\n  policyTypes:\n  - ^":                  "  - Egress",
		"apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nspec:\n  policyTypes: [Ingress, ^]":            "  policyTypes: [Ingress, Egress]",
		"{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"Pod\",\n  \"spec\": {\n    \"host^\"\n  }\n}":             "    \"hostname\"",
		"apiVersion: v1\nkind: List\nitems:\n- apiVersion: v1\n  kind: Secret\n  imm^":                         "  immutable: ",
		"patches:\n- patch: |-\n    apiVersion: apps/v1\n    kind: Deployment\n    spec:\n      repl^\n":       "      replicas: ",
		"patches:\n- patch: |\n    kind: any\n    spec:\n      repl^\n  target: {kind: Deployment, name: a}\n": "      replicas: ",
	} {
		assert.Contains(t, completed(marked, known), want, marked)
	}
	assert.NotContains(t, completed(pod+"^", known), "kind: ", "it is written already")
	assert.NotContains(t, completed("apiVersion: apps/v1\nkind: ^", known), "kind: Pod")
	for _, marked := range []string{
		pod + "# sp^", pod + "spec: # a^", pod + "metadata:\n  annotations:\n    a: |\n      ^", pod + "metadata:\n  name: ^", "--^-",
		"apiVersion: a.io/v1\nkind: Unknown\nspec:\n  ^",
	} {
		assert.Empty(t, completed(marked, known), marked)
	}
}

func TestCompletionOfValues(t *testing.T) {
	known := schemas(t, true)
	for marked, want := range map[string][]string{
		"image: {}\nrepl^":                  {"cache:", "hosts:", "mode: ", "replicaCount: "},
		"image:\n  base:\n    policy: ^":    {"    policy: Always", "    policy: Never"},
		"mode: ^":                           {`mode: "on"`, "mode: fast"},
		"cache:\n  ^":                       {"  size: ", "  persist: "},
		"hosts:\n- ^":                       {"- name: "},
		release + "    cache: {persist: ^}": {"    cache: {persist: true}", "    cache: {persist: false}"},
		"kind: Application\nspec:\n  source:\n    helm:\n      values: |\n        mode: ^": {`        mode: "on"`, "        mode: fast"},
	} {
		assert.Equal(t, want, completed(marked, known), marked)
	}
}

func TestHover(t *testing.T) {
	known := schemas(t, true)
	for marked, want := range map[string][]string{
		pod + "spec:\n  containers:\n  - ports:\n    - ^protocol: UDP": {"`protocol`: string", "rotocol for port", "Default: `\"TCP\"`", "Allowed: `\"SCTP\"`"},
		pod + "spec:\n  cont^ainers: [":                                {"`containers`: list of object, required"},
		pod + "spec:\n  containers:\n  - args:\n    - a^b":             {"`args`: list of string"},
		"apiVersion: v1\nkind: P^od":                                   {"Pod is a collection of containers"},
		"repl^icaCount: 2":                                             {"`replicaCount`: integer\n\nHow many pods to run.\n\nDefault: `1`"},
		"image: {t^ag: a}":                                             {"\n\nThe \\<image>'s tag\n\n"},
		"image:\n  policy: Al^ways":                                    {"required", "When to pull.", "Default: `\"Never\"`"},
		"cache:\n  s^ize: 3":                                           {"Megabytes.", "Default: `2`"},
	} {
		text, line, column := cut(marked)
		markdown, span := assist.Hover(text, line, column, known)
		for _, part := range want {
			assert.Contains(t, markdown, part, marked)
		}
		assert.True(t, span.Start <= column && column < span.End, marked)
	}
	markdown, _ := assist.Hover(pod+"nothing: 1", 2, 1, known)
	assert.Empty(t, markdown)
}

func FuzzAnyTextAndPlace(f *testing.F) {
	known := schemas(f, true)
	f.Add(pod+"spec: {containers: [{name: \"a\n- - 'b': |\n  x", 2, 20)
	f.Add("- a\n-\n]: :\n\t\"", 0, 3)
	f.Add(">0", 0, 3)
	f.Fuzz(func(t *testing.T, text string, line, column int) {
		completions, span := assist.Complete(text, line, column, known)
		if len(completions) > 0 {
			assert.True(t, span.Start <= column && column <= span.End)
		}
		assist.Hover(text, line, column, known)
		assist.ValuesSchema(assist.ChartFiles{Values: []byte(text), Schema: []byte(text)})
	})
}
