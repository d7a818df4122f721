title: The apply that imports a Deployment also changes its probe from TCP to HTTP
source: https://github.com/opendatahub-io/odh-dashboard/pull/9028
steps:
- config: 1.tf
  before:
  - [apply, -f, existing.yaml]
  in_place: true
  live:
  - object: deployment/import-switches-probe
    has:
      spec:
        template:
          spec:
            containers:
            - livenessProbe:
                httpGet: {path: /up}
    lacks: ['spec.template.spec.containers[0].livenessProbe.tcpSocket']
