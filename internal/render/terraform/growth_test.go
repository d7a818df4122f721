package terraform_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/check"
)

// times joins n texts, in which "#" is the ordinal and "@" one of some seeded signs.
func times(n int, text string) string {
	var all strings.Builder
	random := rand.New(rand.NewPCG(1, 1))
	for i := range n {
		all.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "@", []string{"$", "%", "$$", "$${"}[random.IntN(4)]).Replace(text))
	}
	return all.String()
}

func chain(n int) string {
	var all strings.Builder
	for i := range n {
		fmt.Fprintf(&all, "l%d = local.l%d + var.v%[2]d\n", i+1, i)
	}
	return all.String()
}

func configMap(repetition, name, data string) string {
	return fmt.Sprintf("resource \"morph_manifest\" \"a\" {\n%s\nmanifest = { apiVersion = \"v1\", kind = \"ConfigMap\", metadata = { name = %s }, data = %s }\n}\n",
		repetition, name, data)
}

func TestTenTimesTheInputAllocatesAboutTenTimesAsMuch(t *testing.T) {
	const text = "resource \"kubectl_manifest\" \"a\" { yaml_body = templatefile(\"a.tpl\", { u = var.u }) }\n-- a.tpl --\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n"
	for axis, code := range map[string]func(n int) string{
		"signs in a heredoc":  func(n int) string { return configMap("", `"a"`, "{ a = <<-EOT\n"+times(10*n, "@ ")+"\nEOT\n}") },
		"lines in a heredoc":  func(n int) string { return configMap("", `"a"`, "{ a = <<-EOT\n"+times(4*n, "  line @#\n")+"EOT\n}") },
		"signs in a string":   func(n int) string { return configMap("", `"a"`, `{ a = "`+times(10*n, "@ ")+`" }`) },
		"lines of a template": func(n int) string { return text + times(4*n, "  k#: a@\n") },
		"holes in a template": func(n int) string { return text + times(n, "  k#: ${u}\n  ${u}\n") },
		"fields":              func(n int) string { return configMap("", `"a"`, "{"+times(n, `k# = "a",`)+"}") },
		"unknown conditions":  func(n int) string { return configMap("", `"a"`, "{"+times(n, `k# = var.u ? "a" : "b",`)+"}") },
		"instances over one local": func(n int) string {
			return "locals { all = {" + times(n, `k# = "a",`) + "} }\n" + configMap("for_each = local.all", "each.key", `{ a = length(keys(local.all)), b = local.all[each.key] }`)
		},
		"a chain of locals": func(n int) string {
			return times(n, "variable \"v#\" {}\n") + "locals {\nl0 = 0\n" + chain(n) + "}\n" + configMap(fmt.Sprint("count = local.l", n), `"a"`, "{}")
		},
		"duplicates": func(n int) string { return configMap(fmt.Sprint("count = ", n), `"a"`, "{}") },
		"module calls": func(n int) string {
			return times(n, "module \"m#\" {\nsource = \"./m\"\nname = \"a#\"\n}\n") + "-- m/main.tf --\nvariable \"name\" { sensitive = true }\n" + configMap("", "var.name", "{}")
		},
		"documents": func(n int) string {
			return "resource \"kubectl_manifest\" \"a\" {\nfor_each = toset(split(\"---\\n\", file(\"a.txt\")))\nyaml_body = each.value\n}\n-- a.txt --\n" +
				strings.TrimPrefix(times(n, "---\napiVersion: v1\nkind: Secret\nmetadata: {name: a#}\nstringData: {a: b}\n"), "---\n")
		},
		"a release": func(n int) string {
			return "resource \"morph_manifest\" \"a\" {\nfor_each = provider::morph::stages(provider::morph::decode(file(\"a.txt\")), \"a\").namespaced\nmanifest = each.value\n}\n-- a.txt --\n" +
				times(n, "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a#}}\n")
		},
	} {
		t.Run(axis, func(t *testing.T) {
			allocated := func(n int) float64 {
				inModule(t, "-- main.tf --\nvariable \"u\" {}\n"+code(n))
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				results := terraformResults(t, check.Options{}, ".")
				runtime.ReadMemStats(&after)
				require.Equal(t, check.Valid, results[0].Status, "%v", results[0].Diagnostics)
				return float64(after.TotalAlloc - before.TotalAlloc)
			}
			assert.Less(t, allocated(1500)/allocated(150), 15.0)
		})
	}
}
