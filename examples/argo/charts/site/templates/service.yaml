apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  type: ExternalName
  externalName: {{ .Values.host }}
