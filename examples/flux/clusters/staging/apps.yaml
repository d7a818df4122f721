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
      environment: staging
  postBuild:
    substitute:
      DOMAIN: staging.example.com
      STORAGE: 1Gi
