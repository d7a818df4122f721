title: A key that a person edited, and a variable that a person applied too, leave the manifest and the server
steps:
- {config: 1.tf}
- config: 2.tf
  before:
  - [patch, configmap/dropped-field-held-by-hand, -p, '{"data":{"skipAuth":"yes"}}']
  - [apply, --server-side, -f, same.yaml]
  in_place: true
  live:
  - {object: configmap/dropped-field-held-by-hand, has: {data: {mode: fast}}, lacks: [data.skipAuth]}
  - {object: deployment/dropped-field-held-by-hand, lacks: ['spec.template.spec.containers[0].env']}
