apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data:
  {{- (.Files.Glob "conf/*").AsConfig | nindent 2 }}
  bytes: "{{ .Values.bytes }}"
  cluster: {{ .Capabilities.KubeVersion }} {{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.APIVersions.Has "apps/v1" }}
  helm3OrLater: {{ regexMatch "{(v[0-9])*[^}]*}}$" (toString .Capabilities) | quote }}
  release: {{ toJson .Release | quote }}
  subcharts: {{ keys .Subcharts | sortAlpha | join "," }}
  toml: {{ mustToToml .Values.global | quote }}
  values: |
    {{- toYamlPretty .Values | nindent 4 }}
{{- range .Values.extra }}
---
{{- toYaml . }}
{{ end }}
