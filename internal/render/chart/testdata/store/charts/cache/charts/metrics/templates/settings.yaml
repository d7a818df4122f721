apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Template.BasePath | replace "/" "-" }}}
data: {values: {{ toJson .Values | quote }}}
