copies: 1
bytes: 2000000
image: {repository: registry.example.com/store, tag: null}
labels: {tier: front, unset: null}
resources:
  limits: {cpu: 1, memory: 1Gi}
env:
  HOST: "{{ .Release.Name }}.{{ .Release.Namespace }}"
  FLAG: "yes"
extra: []
global:
  zone: north
  labels: {team: shop}
tags: {sessions: false}
cache:
  enabled: true
  service: {port: 6380}
