apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: site
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://github.com/morphcheck/morphcheck.git
    path: examples/argo/charts/site
    helm:
      valuesObject:
        host: www.example.com
  destination:
    name: in-cluster
    namespace: site
  syncPolicy:
    syncOptions: [CreateNamespace=true]
