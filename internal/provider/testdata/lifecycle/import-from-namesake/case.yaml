title: An import keeps what another configuration applied as Terraform, but not a port that cannot stay
steps:
  - config: 1.tf
    before: [[apply, --server-side, --field-manager=Terraform, -f, existing.yaml]]
    warning: ['spec.ports[0]: will be removed', 'spec.selector.track: will be removed']
    live:
      - object: service/import-from-namesake
        has: {metadata: {labels: {theirs: "1"}}, spec: {sessionAffinity: ClientIP, ports: [{port: 8080}]}}
        lacks: [spec.selector.track]
