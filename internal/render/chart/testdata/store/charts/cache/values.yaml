service: {port: 6379, name: cache, unset: null}
global:
  labels: {team: data, store: memory}
metrics: {enabled: false}
