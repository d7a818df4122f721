title: An import's plan warns of what the manifest lacks and the apply keeps, but not of the server's defaults
steps:
- config: 1.tf
  before:
  - [create, -f, existing.yaml]
  in_place: true
  warning: [spec.template.spec.hostPID, securityContext]
  hidden: [terminationMessagePath, progressDeadlineSeconds]
  live:
  - object: deployment/import-warns-of-kept
    has: {spec: {template: {spec: {hostPID: true, containers: [{securityContext: {privileged: true}}]}}}}
