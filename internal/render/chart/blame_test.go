package chart

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
)

var blamedChart = texts{"values.yaml": `mode: Always
ports:
  - 80
  - 80800
limits: {memory: 1Gi}`,
	"templates/pod.yaml": `kind: Pod
metadata:
  name: {{ .Values.name }}
spec:
  policy: {{ .Values.policy }}
  mode: {{ .Values.mode }}
  image: {{ .Values.repository }}:{{ .Values.tag }}
  doubled: {{ mul .Values.copies 2 }}
  fixed: Never
  replcas: {{ .Values.copies }}
  ports: {{ toJson .Values.ports }}
  empty: {{ .Values.empty }}
  limits:
    {{- toYaml .Values.limits | nindent 4 }}
  volumes:
    {{- toYaml .Values.volumes | nindent 4 }}`}

const blamedValues = `name: Never
unrelated: Never
policy: Never
repository: shop
tag: "1 2"
copies: 21
limits:
  cpus: 1
volumes:
  - name: first
  - name: second
    hostPath: {}
empty: ""`

func blame(t *testing.T, result *Result, code diag.Code, path string) (string, bool) {
	finding := diag.Diagnostic{Code: code}
	require.NoError(t, finding.Path.UnmarshalText([]byte(path)))
	finding.Position = result.Objects[0].Value.Locate(finding.Path, false).Position()
	finding, keep := result.Objects[0].Blame(t.Context(), finding)
	return lineOf(finding.Position), keep
}

func TestBlameNamesTheValueBehindAField(t *testing.T) {
	result := rendered(t, blamedChart, with(t, blamedValues))
	for _, row := range []struct {
		code       diag.Code
		path, want string
	}{
		{diag.CodeValue, "spec.policy", "prod.yaml:3"}, // of three with that text
		{diag.CodeValue, "metadata.name", "prod.yaml:1"},
		{diag.CodeValue, "spec.doubled", "prod.yaml:6"},
		{diag.CodeRequired, "spec.empty", "prod.yaml:13"},
		{diag.CodeValue, "spec.mode", "shop/values.yaml:1"},
		{diag.CodeValue, "spec.ports[1]", "shop/values.yaml:4"},
		{diag.CodeUnknownField, "spec.limits.cpus", "prod.yaml:8"},
		{diag.CodeUnknownField, "spec.limits.memory", "shop/values.yaml:5"},
		{diag.CodeRequired, "spec.volumes[1].hostPath.path", "prod.yaml:12"},
		{diag.CodeValue, "spec.volumes[1]", "prod.yaml:11"},
		{diag.CodeValue, "spec.fixed", "shop/templates/pod.yaml:9"},
		{diag.CodeUnknownField, "spec.replcas", "shop/templates/pod.yaml:10"},
		{diag.CodeRequired, "spec.containers", "shop/templates/pod.yaml:4"},
	} {
		line, keep := blame(t, result, row.code, row.path)
		assert.Equal(t, row.want, line, row.path)
		assert.True(t, keep)
	}
}

func TestBlameDropsWhatAnUnknownLayerMayMend(t *testing.T) {
	layers := []Layer{{Value: parsed(t, blamedValues)}, {Value: unknown}, {Value: parsed(t, "policy: Late")}}
	result := rendered(t, blamedChart, Release{Values: layers})
	for path, want := range map[string]bool{"spec.policy": true, "spec.fixed": true, "metadata.name": false, "spec.mode": false, "spec.containers": false} {
		_, keep := blame(t, result, diag.CodeValue, path)
		assert.Equal(t, want, keep, path)
	}
}
