apiVersion: v1
kind: ConfigMap
metadata: {name: a}
immutable: true
data: {a: new}
