package chart

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/tree"
)

var unknown = tree.NewUnknown(startOf("main.tf"))

func TestWhatIsDrawnIsUnknown(t *testing.T) {
	for _, action := range []string{
		"randAlphaNum 8 | b64enc", "randAlpha 5 | sha256sum | trunc 6", "randNumeric 1", "randAscii 3 | upper | trunc 1", "randBytes 9", "randInt 0 60",
		"uuidv4", `now | date "2006"`, `now | date "Jan"`, "now | unixEpoch", "ago 1", `shuffle "abc"`, `bcrypt "a"`, `htpasswd "a" "b"`,
		`genPrivateKey "rsa"`, `(genSignedCert "a" nil nil 1 (genCA "ca" 1)).Cert | b64enc`, `encryptAES "key" "text"`,
		`(buildCustomCert ((genCA "ca" 1).Cert | b64enc) "").Cert`, ".Release.Revision", "tpl .Values.text .",
	} {
		content := configMap("drawn: {{ "+action+" | quote }}", "fixed: same").and("values.yaml", "text: '{{ .Release.Revision }}'")
		data := dataOf(t, rendered(t, content, Release{}))
		assert.True(t, data.Get("drawn").IsUnknown(), action)
		assert.Equal(t, "same", data.Get("fixed").Text())
	}
}

func TestWhatOnlySeemsDrawnIsKnown(t *testing.T) {
	data := dataOf(t, rendered(t, configMap(`given: {{ "set" | default (randAlphaNum 8) }}`, "revision: {{ .Release.Revision }}",
		`back: {{ encryptAES "key" "text" | decryptAES "key" }}`, `keys: {{ dict "c" 1 "a" 2 "b" 3 | keys | join "" }}`,
		`values: v{{ dict "c" 1 "a" 2 "b" 3 | values | join "" }}`), Release{Action: Template}))
	assert.Equal(t, map[string]any{"given": "set", "revision": int64(1), "back": "text", "keys": "abc", "values": "v231"}, data.ToGo())
}

func TestRandomNameIsShownAsFarAsItIsKnown(t *testing.T) {
	object := rendered(t, texts{"templates/job.yaml": "kind: Job\nmetadata:\n  name: shop-migrate-{{ randAlphaNum 6 | lower }}-job"}, Release{}).Objects[0]
	assert.True(t, object.Value.Dig("metadata", "name").IsUnknown())
	assert.Equal(t, "shop-migrate-(unknown)-job", object.Name)
}

func TestWhatHangsOnAnUnknownValueIsUnknown(t *testing.T) {
	content := configMap("text: {{ .Values.text | b64enc }}", "number: {{ int .Values.untyped }}", "port: {{ .Values.port }}",
		"release: {{ .Release.Name }}", "known: {{ .Values.known }}", "{{- if .Values.debug }}", "debug: 'on'", "{{- end }}").
		and("templates/debug.yaml", "{{ if not .Values.debug }}kind: Pod{{ end }}").
		and("values.yaml", "text: a\nport: 80\ndebug: false\nknown: k").
		and(schemaFile, `{"properties": {"text": {"enum": ["a"]}, "port": {"minimum": 3000}}}`)
	release := Release{Name: unknown}
	for _, path := range []string{"text", "untyped", "port", "debug"} {
		release.Values = append(release.Values, Layer{Path: path, Value: unknown})
	}
	result := rendered(t, content, release)
	data := dataOf(t, result)
	assert.Equal(t, map[string]any{"text": tree.Opaque{}, "number": tree.Opaque{}, "port": tree.Opaque{}, "release": tree.Opaque{}, "known": "k"}, data.ToGo())
	assert.True(t, data.IsOpen())
	assert.Equal(t, "whether shop/templates/debug.yaml gives an object hangs on a value that is not known", result.Skipped)
}

func TestFailureIsAnErrorOnlyIfNoUnknownValueCanMendIt(t *testing.T) {
	tier := []Layer{{Path: "tier", Value: unknown}}
	const demandsGold = `{{ if ne (toString .Values.tier) "gold" }}{{ fail "not gold" }}{{ end }}a: b`
	for name, row := range map[string]struct {
		content       texts
		layers        []Layer
		objects       int
		skipped, want string
	}{
		"the default will do":   {content: configMap(demandsGold).and("values.yaml", "tier: gold"), layers: tier, objects: 1},
		"no stand-in will do":   {content: configMap(demandsGold), layers: tier, skipped: "not gold"},
		"a layer may set it":    {content: configMap(`a: {{ required "no site" .Values.site }}`), layers: []Layer{{Value: unknown}}, skipped: "no site"},
		"a map may hold it":     {content: configMap(`a: {{ required "no site" .Values.tier.site }}`).and("values.yaml", "tier: {}"), layers: tier, skipped: "no site"},
		"a layer may meet it":   {content: configMap("a: b").and(schemaFile, `{"required": ["site"]}`), layers: []Layer{{Value: unknown}}, objects: 1},
		"a layer may mend it":   {content: configMap("a: b").and(schemaFile, sizeSchema), layers: []Layer{{Value: parsed(t, "tier: tin")}, {Value: unknown}}, objects: 1},
		"a path leads into it":  {content: configMap("a: b"), layers: append(tier, assigned(Set, "tier.name", "a")), objects: 1},
		"the last layer is it":  {content: texts{schemaFile: sizeSchema}, layers: []Layer{{Value: unknown}, {Value: parsed(t, "tier: tin")}}, want: "the value tier must be"},
		"a branch may spare it": {content: configMap(`{{ if ne (print .Values.tier) "gold" }}{{ required "no site" .Values.site }}{{ end }}`), layers: tier, skipped: "no site"},
		"another is missing":    {content: configMap(`a: {{ required "no site" .Values.site }}`, "b: {{ .Values.tier }}"), layers: tier, want: "no site"},
		"it cannot be parsed":   {content: configMap("a: {{ if }}"), layers: append(tier, Layer{Value: unknown}), want: "missing value for if"},
	} {
		t.Run(name, func(t *testing.T) {
			result := rendered(t, row.content, Release{Values: row.layers})
			assert.Len(t, result.Objects, row.objects)
			assert.Equal(t, row.skipped != "", result.Skipped != "", result.Skipped)
			assert.Contains(t, result.Skipped, row.skipped)
			if row.want == "" {
				require.Empty(t, result.Found)
			} else {
				assert.Contains(t, onlyError(t, result), row.want)
			}
		})
	}
}
