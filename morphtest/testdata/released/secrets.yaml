# Format 1 showed some of these values. Its files must pass all the same.
apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: embedded}
revision: 1
data: {apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {p: sesame}}
---
apiVersion: v1
kind: Secret
metadata: {name: value-as-key}
stringData: {password:sesame, again:sesame}
---
apiVersion: v1
kind: Secret
metadata: {name: first}
data:
  p: c2VzYW1l
apiVersion: v1
kind: ConfigMap
metadata: {name: missing-separator}
---
apiVersion: v1
kind: Secret
metadata:
  name: under-metadata
  stringData: {p: sesame}
---
apiVersion: v1
kind: Secret
metadata:
  name: copy
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: '{"kind": "Secret", "data": {"p": "c2VzYW1l"}}'
immutable: true
data: {p: c2VzYW1l}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: as-text}
data:
  secret.yaml: "kind: Secret\nstringData: {p: sesame}"
