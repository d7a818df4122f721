package fix_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/cli"
	"github.com/morphcheck/morphcheck/internal/testkit/testfiles"
)

type files = map[string]string

const (
	configMap  = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
	pod        = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n  - name: a\n    image: a\n"
	deployment = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a}\nspec:\n"
	workload   = "  selector: {matchLabels: {a: b}}\n  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}\n"
	budget     = "kind: PodDisruptionBudget\nmetadata: {name: a}\nspec: {maxUnavailable: 0, selector: "
	chart      = "apiVersion: v2\nname: a\nversion: 1.0.0\n"
	block      = "resource \"kubernetes_manifest\" %q {\n  manifest = merge({ apiVersion = \"v1\", kind = \"ConfigMap\", metadata = { name = %[1]q, namespace = \"a\" } }, %s)\n}\n"
	switchCRD  = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: switches.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Switch, plural: switches}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {
      maxReplicas: {type: integer}, mode: {type: string, enum: ["Off", Auto, AUTO]}}}}}
`
	aSwitch = "apiVersion: example.com/v1\nkind: Switch\nmetadata: {name: a}\n"
)

func run(args ...string) (code int, output string) {
	var out strings.Builder
	return cli.Run(append(args, "-k", "1.34"), strings.NewReader(""), &out, &out), out.String()
}

func read(t *testing.T, names files) files {
	now := files{}
	for name := range names {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		now[name] = string(text)
	}
	return now
}

var choice = regexp.MustCompile(`«(.*?)→(.*?)»`)

// In each file «a→b» is text that the fix changes. All else must stay.
func TestWhatIsFixed(t *testing.T) {
	for name, project := range map[string]files{
		"a field":              {"a.yaml": configMap + "«dta→data»: {a: b} # dta\n"},
		"in quotes":            {"a.yaml": configMap + "'«Data→data»': {}\n"},
		"one behind another":   {"a.yaml": "«apiversion→apiVersion»: v1\nkind: Pod\nmetadata: {name: a}\n«spce→spec»: {«contianers→containers»: [{name: a, image: a, «imagePulPolcy→imagePullPolicy»: «never→Never»}]}\n"},
		"quotes":               {"a.yaml": configMap + "data: {a: «no→\"no\"», b: «1.10→\"1.10\"», c: «0x1F→\"0x1F\"»}\n"},
		"JSON":                 {"a.json": `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"},"«dta→data»":{"a":«1→"1"»,"b":«true→"true"»}}`},
		"an enum like a bool":  {"crd.yaml": switchCRD, "a.yaml": aSwitch + "mode: «oFF→\"Off\"»\n"},
		"a version and a typo": {"a.yaml": "apiVersion: «policy/v1beta1→policy/v1»\n" + budget + "{matchLabels: {a: b}}, «unhealthyPodEvictionPolcy→unhealthyPodEvictionPolicy»: AlwaysAllow}\n"},
		"a version":            {"a.yaml": "apiVersion: \"«policy/v1beta1→policy/v1»\"\n" + budget + "{matchLabels: {a: b}}}\n"},
		"an anchor":            {"a.yaml": pod + "    resources: &r {«limts→limits»: {cpu: 1}}\n  - {name: b, image: b, resources: *r}\n"},
		"a patch over its base": {"kustomization.yaml": "resources: [a.yaml]\npatches: [{path: p.yaml}]\n",
			"a.yaml": deployment + "  replicas: 1\n" + workload, "p.yaml": deployment + "  «replcas→replicas»: 2\n"},
		"an inline patch": {"a.yaml": configMap, "kustomization.yaml": "resources: [a.yaml]\npatches:\n- patch: |\n    apiVersion: v1\n    kind: ConfigMap\n" +
			"    metadata: {name: a}\n    «immutabel→immutable»: true\n"},
		"a template":      {".morphcheck.yaml": "helm: true", "Chart.yaml": chart, "templates/a.yaml": configMap + "«dta→data»:\n  a: {{ .Release.Name }}\n"},
		"HCL":             {"a.tf": fmt.Sprintf(block, "a", `{ "«dta→data»" = {}, «immutabel→immutable»=true }`)},
		"after an anchor": {"a.yaml": pod + "    imagePullPolicy: &p «never→Never»\n    args: [&n «1→\"1\"», *n]\n"},
		"a chart's values": {".morphcheck.yaml": "helm: true", "Chart.yaml": chart, "values.yaml": "policy: «never→Never»\nresources:\n  «limts→limits»: {cpu: 1}\n",
			"templates/a.yaml": pod + "    imagePullPolicy: {{ .Values.policy }}\n    resources: {{- toYaml .Values.resources | nindent 6 }}\n"},
		"both branches": {"a.tf": "variable \"a\" {}\nresource \"kubectl_manifest\" \"a\" {\n  yaml_body = yamlencode({ apiVersion = \"v1\", kind = \"Service\", metadata = { name = \"a\" },\n" +
			"    spec = { ports = [{ port = 1, protocol = var.a ? \"«tcp→TCP»\" : \"«udp→UDP»\" }] } })\n}\n"},
		"a typed resource": {"a.tf": "resource \"kubernetes_config_map_v1\" \"a\" {\n  metadata {\n    name = \"a\"\n  }\n  «immutabel→immutable» = true\n}\n"},
		"a kustomization": {"a.yaml": pod, "kustomization.yaml": "«resorces→resources»: [a.yaml]\n", "b/a.yaml": pod,
			"b/kustomization.yaml": "resources: [a.yaml]\nimages:\n- {name: a, newTag: «1.10→\"1.10\"»}\n"},

		"a version that a patch aims at": {"a.yaml": "apiVersion: policy/v1beta1\n" + budget + "{matchLabels: {a: b}}}\n", "kustomization.yaml": "resources: [a.yaml]\npatches:\n" +
			"- {target: {version: v1beta1}, patch: '[{op: replace, path: /spec/maxUnavailable, value: 1}]'}\n"},
		"a tag": {"a.yaml": configMap + "data: {a: !!int 1}\n"},
		"a value that is right elsewhere": {".morphcheck.yaml": "helm: true", "Chart.yaml": chart, "values.yaml": "policy: never\n",
			"templates/a.yaml": pod + "    imagePullPolicy: {{ .Values.policy }}\n", "templates/b.yaml": configMap + "data:\n  a: {{ .Values.policy }}\n"},
		"two near names":                    {"a.yaml": pod + "  hostIPD: true\n"},
		"another word":                      {"crd.yaml": switchCRD, "a.yaml": aSwitch + "minReplicas: 1\n"},
		"two near values":                   {"crd.yaml": switchCRD, "a.yaml": aSwitch + "mode: auto\n"},
		"a misspelt value":                  {"a.yaml": pod + "  restartPolicy: Nevr\n"},
		"a name's case":                     {"a.yaml": strings.Replace(configMap, "name: a", "name: Shop", 1)},
		"a repeated key":                    {"a.yaml": configMap + "data: {}\ndta: {}\n---\n" + strings.Replace(configMap, ": a", ": b", 1) + "dta: {}\ndaat: {}\n"},
		"a new error":                       {"a.yaml": configMap + "immutabel: sure\n«dta→data»: {}\n"},
		"a bad label":                       {"a.yaml": "apiVersion: v1\nkind: Namespace\nmetadata: {name: a, labels: {a: -1}}\n"},
		"a new meaning":                     {"a.yaml": "apiVersion: policy/v1beta1\n" + budget + "{matchLabels: {}}}\n"},
		"a new default":                     {"a.yaml": "apiVersion: extensions/v1beta1\nkind: DaemonSet\nmetadata: {name: a}\nspec:\n" + workload},
		"an ignored finding":                {"a.yaml": configMap + "dta: {} # morphcheck:ignore unknown-field\n"},
		"an encrypted file":                 {"a.yaml": configMap + "immutabel: true\nsops: {mac: 'ENC[AES256_GCM,data:a,type:str]', version: 3.9.0}\n"},
		"an anchor that is right elsewhere": {"a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: &m {name: a, namespce: b}\ndata: *m\n"},
		"a local that is right elsewhere": {"a.tf": "locals {\n  shared = { immutabel = true }\n}\n" + fmt.Sprintf(block, "a", "local.shared") +
			fmt.Sprintf(block, "b", "{ data = local.shared }") + fmt.Sprintf(block, "c", "{ «dta→data» = {} }")},
		"a local that is read by name": {"a.tf": "locals {\n  shared = { immutabel = true }\n}\n" + fmt.Sprintf(block, "a", "local.shared") +
			fmt.Sprintf(block, "b", "{ immutable = local.shared.immutabel }")},
		"a key that a patch overrides": {"kustomization.yaml": "resources: [a.yaml]\npatches: [{path: p.yaml}]\n",
			"a.yaml": deployment + "  replicas: 1\n  replcas: 3\n" + workload, "p.yaml": deployment + "  replicas: 2\n"},
		"quotes that a template drops": {".morphcheck.yaml": "helm: true", "Chart.yaml": chart, "values.yaml": "tag: 2\n", "templates/a.yaml": configMap + "data:\n  a: {{ .Values.tag }}\n"},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := files{}, files{}
			for name, text := range project {
				before[name], after[name] = choice.ReplaceAllString(text, "$1"), choice.ReplaceAllString(text, "$2")
			}
			testfiles.InRepository(t, before)
			_, sarif := run("-o", "sarif", ".")
			assert.Equal(t, !maps.Equal(before, after), strings.Contains(sarif, `"fixes"`), "SARIF has edits only where --fix makes some")
			code, output := run("--fix", ".")
			require.Equal(t, after, read(t, project), output)
			assert.Equal(t, !maps.Equal(before, after), strings.Contains(output, "fixed "), output)
			left, _ := run(".")
			assert.Equal(t, left, code)
			_, output = run("--fix", ".")
			assert.Equal(t, after, read(t, project))
			assert.NotContains(t, output, "fixed ")
		})
	}
}

func TestASecretIsQuotedAndNeverShown(t *testing.T) {
	secret := files{"a.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {pin: 90210777}\n"}
	testfiles.InRepository(t, secret)
	for _, args := range [][]string{{"-o", "json"}, {"-o", "sarif"}, {"--fix"}} {
		_, output := run(append(args, ".")...)
		assert.NotContains(t, output, "90210777")
	}
	assert.Contains(t, read(t, secret)["a.yaml"], `{pin: "90210777"}`)
}

func TestALinkAndAModeStay(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has neither")
	}
	testfiles.InRepository(t, files{"real/a.yaml": configMap + "dta: {}\n"})
	require.NoError(t, os.Symlink("real/a.yaml", "link.yaml"))
	require.NoError(t, os.Chmod("real/a.yaml", 0o750))
	code, output := run("--fix", "link.yaml")
	require.Zero(t, code, output)
	_, err := os.Readlink("link.yaml")
	require.NoError(t, err)
	info, err := os.Stat("real/a.yaml")
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o750), info.Mode())
}

func TestNoCacheIsEdited(t *testing.T) {
	kept := files{"cache/a.yaml": configMap + "dta: {}\n", ".terraform/modules/a/a.yaml": configMap + "dta: {}\n"}
	testfiles.InRepository(t, kept)
	code, output := run("--fix", "--cache", "cache", "cache/a.yaml", ".terraform/modules/a/a.yaml")
	assert.Equal(t, 1, code, output)
	assert.Equal(t, kept, read(t, kept))
}

// valid has one thing on each line that plant can spoil.
const valid = `# The shop 🛒
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
  labels:
    beta: "no"
    release: "1.10"
spec:
  replicas: 2   # enough
  selector:
    matchLabels: {app: shop}
  strategy:
    type: Recreate
  template:
    metadata:
      labels: {app: shop}
    spec:
      restartPolicy: Always
      containers:
      -   name: shop
          image: shop:1
          imagePullPolicy: IfNotPresent
          env:
          - name: PORT
            value: "8080"
          ports:
          - containerPort: 8080
            protocol: TCP
          readinessProbe:
            httpGet: {port: 8080}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: sweep}
spec:
  schedule: "@daily"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 1
      template:
        spec:
          restartPolicy: OnFailure
          containers: [{name: a, image: a}]
`

var (
	longKey   = regexp.MustCompile(`^[ -]*(?:replicas|selector|strategy|template|\w+Policy|\w+Probe|containerPort|protocol|schedule|jobTemplate|backoffLimit|matchLabels):`)
	enumValue = regexp.MustCompile(`: (Recreate|Always|IfNotPresent|TCP|Forbid|OnFailure)$`)
	needsText = regexp.MustCompile(`"(no|[\d.]+)"$`)
)

func plant(random *rand.Rand, line string) string {
	if random.IntN(3) == 0 {
		line = enumValue.ReplaceAllStringFunc(line, strings.ToLower)
		line = needsText.ReplaceAllString(line, "$1")
		line = strings.Replace(line, "batch/v1", "batch/v1beta1", 1)
	}
	if key := longKey.FindString(line); key != "" && random.IntN(4) == 0 {
		letters, i := []byte(line), len(key)-3-random.IntN(4)
		switch random.IntN(3) {
		case 0:
			letters = slices.Delete(letters, i, i+1)
		case 1:
			letters = slices.Insert(letters, i, letters[i])
		default:
			letters[i], letters[i+1] = letters[i+1], letters[i]
		}
		line = string(letters)
	}
	return line
}

func TestPlantedMistakesAreUndoneByteForByte(t *testing.T) {
	random := rand.New(rand.NewPCG(26, 1))
	want, spoilt := files{}, files{}
	for i := range 40 {
		name, end := fmt.Sprintf("app%d.yaml", i), []string{"\n", "\r\n"}[i%2]
		lines := strings.Split(valid, "\n")
		want[name] = strings.Join(lines, end)
		for n, line := range lines {
			lines[n] = plant(random, line)
		}
		spoilt[name] = strings.Join(lines, end)
		require.NotEqual(t, want[name], spoilt[name])
	}
	testfiles.InRepository(t, spoilt)
	code, output := run("--fix", ".")
	for name, text := range read(t, want) {
		require.Equal(t, want[name], text, "from:\n%s", spoilt[name])
	}
	assert.Zero(t, code, output)
}
