title: 'A claim''s class changes: the plan warns, nothing is deleted, and -replace still works'
steps:
- {config: 1.tf}
- config: 2.tf
  in_place: true
  warning: [spec.storageClassName, on_immutable]
  may_fail: true
  kept: [pvc/immutable-claim]
- config: 2.tf
  replace: true
  before:
  - [patch, pvc/immutable-claim, --type=merge, -p, '{"metadata":{"finalizers":null}}']
  live:
  - object: pvc/immutable-claim
    has:
      spec: {storageClassName: fast}
- config: 2.tf
  before:
  - [patch, pvc/immutable-claim, --type=merge, -p, '{"metadata":{"finalizers":null}}']
