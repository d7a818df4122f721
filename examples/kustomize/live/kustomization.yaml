resources:
  - ../base
namePrefix: live-
labels:
  - pairs: {app: shop}
    includeSelectors: true
patches:
  - path: replicas.yaml
