title: An imported Secret has a copy of its values in another tool's annotation
steps:
- config: 1.tf
  before:
  - [create, secret, generic, import-secret-copy, --from-literal=password=open-sesame]
  - [annotate, secret/import-secret-copy, 'kapp.k14s.io/original={"stringData":{"password":"open-sesame"}}']
  hidden: [open-sesame]
  live:
  - {object: secret/import-secret-copy}
