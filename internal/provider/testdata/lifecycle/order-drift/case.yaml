title: A dashboard sorts env so that a reference comes before its variable, and the next apply restores the order
source: https://github.com/rancher/rancher/issues/32963
steps:
- {config: 1.tf}
- config: 1.tf
  before:
  - [patch, deployment/order-drift, --type=json, -p, '[{"op":"move","from":"/spec/template/spec/containers/0/env/1","path":"/spec/template/spec/containers/0/env/0"}]']
  in_place: true
  live:
  - object: deployment/order-drift
    has:
      spec:
        template:
          spec:
            containers:
            - env:
              - {name: HOST}
              - {name: ADDRESS}
