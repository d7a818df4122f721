title: A CRD changes its address, so a new custom resource has a schema in the plan and none when apply plans it again
steps:
- {config: 1.tf}
- config: 2.tf
  live:
  - {object: pool.crd-changes-address.example.com/main}
