apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: apps
  namespace: flux-system
spec:
  interval: 10m
  prune: true
  path: ./examples/flux/apps
  sourceRef:
    kind: GitRepository
    name: flux-system
  targetNamespace: shop
  commonMetadata:
    labels:
      environment: production
  postBuild:
    substitute:
      DOMAIN: example.com
      STORAGE: 50Gi
  images:
    - name: example.com/shop
      newTag: "1.4"
  patches:
    - target:
        kind: Deployment
        name: shop
      patch: |
        - op: replace
          path: /spec/replicas
          value: 3
