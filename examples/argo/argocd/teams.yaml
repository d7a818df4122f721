apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: teams
  namespace: argocd
spec:
  goTemplate: true
  generators:
    - git:
        repoURL: https://github.com/morphcheck/morphcheck.git
        revision: HEAD
        directories:
          - path: examples/argo/teams/*
  template:
    metadata:
      name: "{{ .path.basename }}"
    spec:
      project: default
      source:
        repoURL: https://github.com/morphcheck/morphcheck.git
        path: "{{ .path.path }}"
      destination:
        name: in-cluster
        namespace: "{{ .path.basename }}"
      syncPolicy:
        automated: {prune: true}
        syncOptions: [CreateNamespace=true]
