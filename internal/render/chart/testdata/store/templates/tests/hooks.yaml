{{- range list "test" "pre-install,pre-upgrade" "crd-install" }}
--- # {{ . }}
apiVersion: v1
kind: Pod
metadata:
  name: {{ replace "," "-" . }}
  annotations: {helm.sh/hook: {{ quote . }}}
{{- end }}
