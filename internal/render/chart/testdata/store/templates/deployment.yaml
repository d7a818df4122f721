apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "common.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.copies }}
  template:
    metadata:
      labels: {{- toYaml .Values.labels | nindent 8 }}
      annotations:
        settings: {{ include (print .Template.BasePath "/settings.yaml") . | sha256sum }}
    spec:
      containers:
        - name: main
          image: {{ required "name an image" .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
          resources: {{ toJson .Values.resources }}
          env:
            {{- range $name, $value := .Values.env }}
            - {name: {{ $name }}, value: {{ tpl (toString $value) $ | quote }}}
            {{- end }}
