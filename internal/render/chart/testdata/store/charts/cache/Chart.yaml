apiVersion: v2
name: cache
version: 1.1.0
dependencies:
  - {name: metrics, version: 1.x, condition: metrics.enabled}
