package chart

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestKeyThatASchemaRefusesIsNotUnusedToo(t *testing.T) {
	result := rendered(t, texts{"values.yaml": "tier: gold", schemaFile: sizeSchema}, with(t, "teir: gold"))
	assert.Len(t, result.Found, 1)
	assert.Empty(t, result.Unused(t.Context()))
}

func TestUnusedValues(t *testing.T) {
	content := configMap("image: {{ .Values.image.tag }}", "copies: {{ .Values.copies }}",
		`{{- $all := fromJson (toJson $) }}{{ range $key, $section := $all }}{{ if eq $key "Values" }}`, "hidden: {{ $section.roundabout }}", "{{- end }}{{ end }}",
		"text: {{ tpl .Values.text . }}", "{{- if .Values.backup.enabled }}", "bucket: {{ .Values.backup.bucket }}", "{{ toYaml .Values.security }}", "{{- end }}").
		and(File, shopMetadata+`dependencies:
- {name: db, version: 1.x, alias: store, condition: store.enabled, tags: [data], import-values: [{child: exported, parent: imported}]}
- {name: common, version: 1.x}`).
		and("values.yaml", "image: {tag: a}\nlabels: {}\nbackup: {enabled: false}\nsecurity: {user: 1}\ntext: ''\nglobal: {zone: a}").
		and(schemaFile, `{"properties": {"declared": {}}}`).
		within("charts/db", subchart("db").and("values.yaml", "size: small\nexported: {port: 1}").
			and("templates/off.yaml", "{{ if false }}{{ .Values.global.region }}{{ end }}")).
		within("charts/common", texts{File: "apiVersion: v2\nname: common\nversion: 1.0.0\ntype: library",
			"templates/_x.tpl": `{{ define "x" }}{{ .Values.forLibrary }}{{ end }}`})
	for values, want := range map[string]string{
		"image:\n  tga: b":                         `prod.yaml:2 the chart "shop" does not use the value image.tga; did you mean "tag"?`,
		"copise: 2":                                `prod.yaml:1 the chart "shop" does not use the value copise; did you mean "copies"?`,
		"tag: b":                                   `prod.yaml:1 the chart "shop" does not use the value tag (the chart has image.tag)`,
		"extra: {a: {b: 1}}":                       `prod.yaml:1 the chart "shop" does not use the value extra`,
		"store: {szie: 1}":                         `prod.yaml:1 the chart "shop" does not use the value store.szie; did you mean "size"?`,
		"global: {regoin: 1}":                      `prod.yaml:1 the chart "shop" does not use the value global.regoin; did you mean "region"?`,
		"roundabout: a\nother: b":                  `prod.yaml:2 the chart "shop" does not use the value other`,
		"security: {usser: 1}":                     `prod.yaml:1 the chart "shop" does not use the value security.usser; did you mean "user"?`,
		"security: {uesr: 1}":                      `prod.yaml:1 the chart "shop" does not use the value security.uesr; did you mean "user"?`,
		"security: {uses: 1}":                      "",
		"security: {user: 2, users: 1}":            "",
		"copies: 2\ndeclared: 1":                   "",
		"labels: {team: a}":                        "",
		"backup: {bucket: a}":                      "",
		"security: {group: 1}":                     "",
		"store: {enabled: true}":                   "",
		"tags: {data: true}":                       "",
		"imported: {port: 2}":                      "",
		"global: {region: a}":                      "",
		"forLibrary: 1":                            "",
		"base: &b {tag: b}\nimage: *b":             "",
		"own: a\nlabels: {a: '{{ .Values.own }}'}": "",
	} {
		var warnings []string
		for _, warning := range rendered(t, content, with(t, values)).Unused(t.Context()) {
			if warnings = append(warnings, lineOf(warning.Position), warning.Detail()); warning.Help != "" {
				warnings = append(warnings, "("+warning.Help+")")
			}
		}
		assert.Equal(t, want, strings.Join(warnings, " "), values)
	}
}
