{{- define "common.owner" }}nobody{{ end }}

{{- define "common.metadata" -}}
name: {{ .Release.Name }}-{{ .Chart.Name }}
labels:
  owner: {{ template "common.owner" }}
  {{- toYaml .Values.global.labels | nindent 2 }}
{{- end }}
