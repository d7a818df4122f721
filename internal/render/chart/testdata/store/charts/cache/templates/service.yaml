apiVersion: v1
kind: Service
metadata:
  {{- include "common.metadata" . | nindent 2 }}
  annotations: {values: {{ toJson .Values | quote }}, template: {{ .Template.Name }}}
spec:
  ports: [{{ toJson .Values.service }}]
