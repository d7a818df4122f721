{{- define "common.owner" }}store{{ end }}
