title: The end of a patch puts back an image and a default, but leaves a Secret's patched value, whose earlier one it never stored
steps:
- config: 1.tf
  before:
  - [create, secret, generic, patch-keeps-secret, --from-literal=password=tiger-lily]
  - [create, deployment, patch-keeps-secret, '--image=example.com/app:1']
  unstored: [tiger-lily, dGlnZXItbGlseQ]
  live:
  - {object: deployment/patch-keeps-secret, has: {spec: {revisionHistoryLimit: 2}}}
- config: 2.tf
  warning: [data.password, stay]
  live: &left
  - {object: secret/patch-keeps-secret, has: {data: {password: bmV3}}, lacks: [data.added]}
  - {object: deployment/patch-keeps-secret, has: {spec: {revisionHistoryLimit: 10, template: {spec: {containers: [{image: 'example.com/app:1'}]}}}}}
survivors: *left
