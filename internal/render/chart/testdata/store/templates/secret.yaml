apiVersion: v1
kind: Secret
metadata: {name: login}
data:
  password: {{ dig "data" "password" (randAlphaNum 16 | b64enc) (lookup "v1" "Secret" .Release.Namespace "login") }}
stringData:
  note: |
    ends with no line break
{{- /* so Helm adds one */ -}}
