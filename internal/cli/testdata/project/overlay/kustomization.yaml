resources: [map.yaml]
namePrefix: live-
patches:
  - path: patch.yaml
