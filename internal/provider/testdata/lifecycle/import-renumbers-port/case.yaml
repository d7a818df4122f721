title: The apply that imports a Deployment also gives a named port another number
source: https://github.com/kubernetes/kubernetes/issues/80914
steps:
- config: 1.tf
  before:
  - [apply, -f, existing.yaml]
  in_place: true
  live:
  - object: deployment/import-renumbers-port
    has:
      spec:
        template:
          spec:
            containers:
            - ports:
              - {containerPort: 8080}
