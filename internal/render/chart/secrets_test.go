package chart

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/morphcheck/morphcheck/diag"
)

func TestFailureShowsNoValue(t *testing.T) {
	for action, want := range map[string]string{
		`fail (printf "bad: %s" .Values.dsn)`:          "prod.yaml:2: bad: <the value dsn>",
		`fail (printf "bad: %q" .Values.dsn)`:          `bad: "<the value dsn>"`,
		`fail (b64enc .Values.dsn)`:                    "<the value dsn>",
		`fail (upper .Values.dsn)`:                     "<the value dsn>",
		`range .Values.dsn }}{{ end`:                   "range can't iterate over <the value dsn>",
		`fail (toYaml .Values.key)`:                    "<the value key> <the value key>",
		`mustFromJson .Values.dsn`:                     "invalid character",
		`tpl .Values.dsn .`:                            "prod.yaml:2: the value dsn fails as a template: a function is not defined",
		`tpl (print "a" .Values.dsn) .`:                "map.yaml:5: the text given to tpl fails: a function is not defined",
		`fail (printf "%v is not gold" .Values.grade)`: "gold is not gold",
	} {
		message := onlyError(t, rendered(t, configMap("a: {{ "+action+" }}"), with(t, "grade: gold\ndsn: 'hunter\"2{{xyzzy}}'\nkey: \"hunter3\\nhunter4\"")))
		assert.Contains(t, message, want)
		assert.NotRegexp(t, "hunter|xyzzy|aHVudGVy", message)
	}
}

func TestFailureShowsNoPieceOfASensitiveValue(t *testing.T) {
	release := Release{Values: []Layer{{Value: parsed(t, "dsn: hunter2xyzzy").AsSensitive()}}}
	message := onlyError(t, rendered(t, configMap("a: {{ fail (.Values.dsn | trunc 7 | upper) }}"), release))
	assert.Contains(t, message, "map.yaml:5: the template fails, with a message that may show a sensitive value")
	assert.Contains(t, onlyError(t, rendered(t, configMap(`a: {{ fail "no site" }}`), release)), "no site")
}

func TestWhatHangsOnASensitiveValueIsSensitive(t *testing.T) {
	secret := assigned(Set, "dsn", "hunter2xyzzy")
	secret.Value = secret.Value.AsSensitive()
	lines := []string{"piece: {{ .Values.dsn | b64enc | trunc 6 }}", "block: |", "  first", "  {{ .Values.dsn | upper }}",
		"byKey: { {{ .Values.dsn }}: 1 }", "fixed: text"}
	// The second chart gives nothing to compare with.
	for _, guard := range []string{"", `{{ if ne .Values.dsn (print "hunter2" "xyzzy") }}{{ fail "wrong" }}{{ end }}`} {
		result := rendered(t, configMap(append(lines, guard)...), Release{Values: []Layer{secret}})
		data := dataOf(t, result)
		assert.True(t, data.Get("piece").IsSensitive())
		assert.True(t, data.Get("block").IsSensitive())
		assert.True(t, data.Get("byKey").HasSensitiveKeys())
		assert.False(t, data.Get("fixed").IsSensitive())
		assert.Equal(t, "shop", result.Objects[0].Name)
	}
}

func TestLinesThatMayHoldASecretAreHidden(t *testing.T) {
	content := configMap("tier: {{ .Values.tier }}").
		and("templates/secret.yaml", "kind: Secret\ndata:\n  url: {{ printf `db://%s` .Values.login | b64enc }}\n  {{ if .Values.broken }}{{ fail `no` }}{{ end }}")
	hidden := func(values string) (lines []int) {
		result := rendered(t, content, with(t, values))
		for line := 1; line <= 5; line++ {
			if result.Hides(diag.Position{File: "prod.yaml", Line: line}) {
				lines = append(lines, line)
			}
		}
		assert.True(t, result.Hides(diag.Position{File: filepath.FromSlash("shop/templates/secret.yaml"), Line: 1}))
		assert.False(t, result.Hides(diag.Position{File: filepath.FromSlash("shop/templates/map.yaml"), Line: 1}))
		return lines
	}
	const values = "tier: gold\nlogin: hunter2\nadminPassword: unused\nlogni: hunter3\ncopies: 2\n"
	assert.Equal(t, []int{2, 3, 4}, hidden(values))
	assert.Equal(t, []int{1, 2, 3, 4}, hidden(values+"broken: true"))
}
