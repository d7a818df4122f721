package reads

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// knows reports whether a path with dots is named, or lies in something that is taken whole.
func knows(root *Key, path string) bool {
	keys := Keys{root}
	for name := range strings.SplitSeq(path, ".") {
		if keys.IsTakenWhole() {
			return true
		}
		keys = keys.Below(name)
	}
	return len(keys) > 0
}

func read(text string) *Key {
	root, templates := NewRoot(), NewTemplates()
	templates.Parse(1, []byte(text))
	templates.Read(1, root)
	return root
}

func TestTemplatesReadKeys(t *testing.T) {
	// Each may read a.b.c, and none a.x.
	for _, text := range []string{
		`{{ .Values.a.b.c }}`,
		`{{ if and .Values.a (not (empty .Values.a)) }}{{ else }}{{ $.Values.a.b | toYaml }}{{ end }}`,
		`{{ with .Values.a }}{{ with .b }}{{ .c }}{{ end }}{{ end }}`,
		`{{ $a := .Values.a | default dict }}{{ (($a).b).c }}`,
		`{{ $v := dict }}{{ if true }}{{ $v = .Values.a.b }}{{ end }}{{ $v.c }}`,
		`{{ index .Values "a" "b" "c" }}`,
		`{{ index .Values.AsMap .Name "b" | quote }}`,
		`{{ dig "a" "b" "c" 1 .Values }}`,
		`{{ if hasKey (get .Values.a "b") "c" }}{{ end }}`,
		`{{ (pluck "b" .Values.a | first).c }}`,
		`{{ range $name, $section := .Values }}{{ $section.b.c }}{{ end }}`,
		`{{ define "x" }}{{ .in.b.c }}{{ end }}{{ include "x" (dict "in" .Values.a "root" $) }}`,
		`{{ define "x" }}{{ .Values.b.c }}{{ end }}{{ template "x" dict "Values" .Values.a }}`,
		`{{ define "x" }}{{ .root.Values.a.b.c }}{{ end }}`,
		`{{ define "x" }}{{ include "x" .next }}{{ .c }}{{ end }}{{ include "x" .Values.a.b }}`,
		`{{ include (print "x") .Values.a.b }}`,
		`{{ $_ := set .Values.a "y" .Values.a.b }}`,
		`{{ $_ := merge (dict) .Values.a.b }}`,
		`{{ tpl "{{ .Values.a.b.c }}" . }}`,
		`{{ tpl .Text (dict "in" .Values.a.b) }}`,
		`{{ .Subcharts.a.Values.b.c }}`,
	} {
		root := read(text)
		assert.True(t, knows(root, "a.b.c"), text)
		assert.False(t, knows(root, "a.x"), text)
	}
}

func TestSchemaDeclaresKeys(t *testing.T) {
	root := NewRoot()
	root.DeclareSchema([]byte(`{"$ref": "#/$defs/root", "$defs": {"root": {"allOf": [{"properties": {
		"map": {"additionalProperties": {"properties": {"inner": {}}}}, "open": {"additionalProperties": true},
		"pattern": {"patternProperties": {".*": {}}}, "self": {"$ref": "#/$defs/root"}, "remote": {"$ref": "other.json"}}}]}}}`))
	for path, want := range map[string]bool{"map.any.inner": true, "pattern.any": true, "self.any": true, "remote.any": true,
		"map.any.other": false, "open.any": false, "other": false} {
		assert.Equal(t, want, knows(root, path), path)
	}
}

func TestSubchartsShareGlobals(t *testing.T) {
	root := NewRoot()
	root.Name("db", "global", "early")
	root.Subchart("db").ReadText(`{{ index .Values "by-name" }} {{ .Values.global.late }}`)
	for _, path := range []string{"global.early", "global.late", "db.global.late", "db.by-name.any"} {
		assert.True(t, knows(root, path), path)
	}
	assert.False(t, knows(root, "by-name"))
}

func FuzzRead(f *testing.F) {
	f.Add(`{{ define "x" }}{{ include "x" (dict "a" . "b" .) }}{{ end }}{{ range $k, $v := .Values }}{{ dig "a" 1 $v | first }}{{ end }}`)
	f.Fuzz(func(t *testing.T, text string) { assert.True(t, knows(read(text), "global")) })
}
