title: Someone deletes an object that a finalizer holds; the plan warns, and once it is gone it is made anew
steps:
- {config: 1.tf}
- config: 1.tf
  before:
  - [patch, configmap/terminating-warned, --field-manager=operator, -p, '{"metadata":{"finalizers":["example.com/hold"]}}']
  - [delete, configmap/terminating-warned, --wait=false]
  warning: [Terminating]
- config: 1.tf
  before:
  - [patch, configmap/terminating-warned, --field-manager=operator, --type=merge, -p, '{"metadata":{"finalizers":null}}']
  live:
  - {object: configmap/terminating-warned, lacks: [metadata.deletionTimestamp]}
