title: The warning and the error that advise replacing a claim say that its data goes
steps:
- {config: 1.tf}
- config: 2.tf
  in_place: true
  warning: [-replace, its data]
  fails: [-replace, its data]
  live:
  - {object: pvc/replace-advice-names-data}
- config: 1.tf
  before:
  - [patch, pvc/replace-advice-names-data, --type=merge, -p, '{"metadata":{"finalizers":null}}']
