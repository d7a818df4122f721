package terraform_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/check"
)

func TestNoFindingShowsASecretThatIsNearIt(t *testing.T) {
	const db = `locals { db = { port = "x", password = "sesame" } }` + "\n"
	wrong := func(expr string) string { return configMap("", `"a"`, "{}, immutable = "+expr) }
	secret := func(data string) string {
		return `resource "morph_manifest" "s" { manifest = { apiVersion = "v1", kind = "Secret", metadata = { name = "s" }, stringData = ` + data + " } }\n"
	}
	text := func(body string) string {
		return "resource \"kubectl_manifest\" \"t\" {\nyaml_body = " + body + "\n}\n"
	}
	const keys = "variable \"m\" {\nsensitive = true\ndefault = { \"sesame!\" = \"a\" }\n}\n"
	for name, code := range map[string]string{
		"keys":               keys + configMap("", `"a"`, "var.m"),
		"keys as values":     keys + wrong("keys(var.m)[0]"),
		"keys through for":   keys + configMap("", `"a"`, `{ for k, v in var.m : "a${k}" => 1 }`),
		"keys through merge": keys + configMap("", `"a"`, `merge({ a = "b" }, var.m)`),
		"keys as fields":     keys + configMap("", `"a"`, `{}, (trimsuffix(keys(var.m)[0], "!")) = 1`),
		"keys in text":       keys + text(`yamlencode({ apiVersion = "v1", kind = "ConfigMap", metadata = { name = "a" }, data = var.m })`),
		"keys of instances":  keys + configMap("for_each = var.m", `"A"`, "{}"),

		"a Secret's line":     db + secret(`{ a = base64encode("x${local.db.password}") }`) + wrong("local.db.port"),
		"through JSON":        db + secret(`{ a = jsonencode({ b = [local.db.password] }) }`) + wrong("local.db.port"),
		"through a for":       db + secret(`{ for p in [local.db.password] : "a" => format("%s", p) }`) + wrong("local.db.port"),
		"through a branch":    db + secret(`a.b ? { a = local.db.password } : {}`) + wrong("local.db.port"),
		"through a template":  db + text(`"{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: ${local.db.password}}}"`) + wrong("local.db.port"),
		"through replace":     db + text(`replace("apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {a: P}", "P", local.db.password)`) + wrong("local.db.port"),
		"a kubernetes_secret": db + `resource "kubernetes_secret_v1" "s" { data = { a = local.db.password } }` + "\n" + wrong("local.db.port"),
		"an unused mark":      db + `locals { unused = sensitive(local.db.password) }` + "\n" + wrong("local.db.port"),
		"a sensitive output":  db + "output \"a\" {\nsensitive = true\nvalue = local.db.password\n}\n" + wrong("local.db.port"),
		"a write-only field":  db + `resource "morph_patch" "s" { manifest_wo = { data = { a = local.db.password } } }` + "\n" + wrong("local.db.port"),
		"a module's variable": db + wrong("local.db.port") + "module \"m\" {\nsource = \"./m\"\na = local.db.password\n}\n-- m/main.tf --\nvariable \"a\" { sensitive = true }\n",
		"a decoded file":      `locals { db = jsondecode(file("db.txt")) }` + "\n" + secret(`{ a = local.db.password }`) + wrong("local.db.port") + "-- db.txt --\n{\"port\": \"x\", \"password\": \"sesame\"}\n",
		"an overridden value": "variable \"a\" { sensitive = true }\nvariable \"b\" {}\n" + wrong("var.b") + "-- a.auto.tfvars.json --\n{\"a\": \"sesame\", \"b\": \"x\"}\n-- b.auto.tfvars --\na = 1\n",
		"a Secret beside it":  `locals { all = [{ kind = "Secret", stringData = { a = "sesame" } }, { port = "x" }] }` + "\n" + wrong("local.all[1].port"),

		"a second document":   text(`"{apiVersion: v1, kind: Namespace, metadata: {name: a}}\n---\n{kind: Secret, stringData: {a: sesame}}"`),
		"a missing separator": text(`"apiVersion: v1\nkind: Secret\ndata: {a: sesame}\napiVersion: v1\nkind: Service\nmetadata: {name: a}"`),
		"a List":              text(`"{apiVersion: v1, kind: List, items: [{kind: Secret, stringData: {a: sesame}}]}"`),
		"a repeated key":      `resource "morph_manifest" "a" { for_each = { for s in [{ password = "sesame" }, { password = "sesame" }] : s.password => s } }`,
		"an empty piece":      `resource "morph_manifest" "a" { manifest = yamldecode(split("---", "---\nkind: Secret\ndata: {a: sesame}")[0]) }`,
		"a truncated state":   "-- state.json --\n" + `{"format_version": "1.0", "values": {"outputs": {"a": {"value": "sesame"}}, "kind": "`,
		"a plan's before": "-- plan.json --\n" + `{"format_version": "1.2", "resource_changes": [{"type": "kubernetes_manifest", "change": {"actions": ["update"],
			"before": {"manifest": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "namespace": "a"}, "immutable": true, "data": {"sesame": "sesame"}}},
			"after": {"manifest": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "namespace": "a"}, "immutable": true, "data": {}}},
			"before_sensitive": {"manifest": {"data": true}}}}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			inModule(t, "-- main.tf --\n"+code)
			found := 0
			for _, result := range terraformResults(t, check.Options{}, ".") {
				result.Value, result.Written, result.Old, result.Schema = nil, nil, nil, nil
				shown, err := json.Marshal(result)
				require.NoError(t, err)
				assert.NotContains(t, string(shown), "sesame")
				for _, diagnostic := range result.Diagnostics {
					found++
					if diagnostic.Excerpt != nil {
						assert.NotContains(t, diagnostic.Excerpt.Before+diagnostic.Excerpt.From, "sesame")
					}
					assert.NotContains(t, diagnostic.Error(), "sesame")
				}
			}
			assert.Positive(t, found)
		})
	}
}

func TestTheLinesBesideASecretKeepTheirExcerpts(t *testing.T) {
	inModule(t, `-- main.tf --
locals { db = yamldecode(templatefile("db.tpl", { a = "a" })) }
resource "morph_manifest" "s" { manifest = { apiVersion = "v1", kind = "Secret", metadata = { name = "s" }, stringData = { a = local.db.password } } }
`+configMap("", `"a"`, "{}, immutable = local.db.port")+"-- db.tpl --\npassword: ${a}\nport: x\n")
	found := terraformResults(t, check.Options{}, ".")[1].Diagnostics
	require.Len(t, found, 1)
	assert.NotNil(t, found[0].Excerpt)
}
