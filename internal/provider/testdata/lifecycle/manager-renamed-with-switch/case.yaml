title: One apply renames the field manager and changes a probe from TCP to HTTP
source: https://github.com/Lillecarl/easykubenix/issues/43
steps:
- {config: 1.tf}
- config: 2.tf
  in_place: true
  live:
  - object: deployment/manager-renamed-with-switch
    has:
      spec:
        template:
          spec:
            containers:
            - readinessProbe:
                httpGet: {port: 8080}
    lacks: ['spec.template.spec.containers[0].readinessProbe.tcpSocket']
