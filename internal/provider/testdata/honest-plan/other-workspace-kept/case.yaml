title: Another provider applies to the object as Terraform, and neither side erases the other's key
steps:
- {config: 1.tf}
- config: 2.tf
  before:
  - [apply, --server-side, --field-manager=Terraform, -f, both.yaml]
  live:
  - {object: configmap/other-workspace-kept, has: {data: {ours: '1', more: '2', theirs: x}}}
- config: 2.tf
  before:
  - [apply, --server-side, --field-manager=Terraform, -f, theirs.yaml]
  - [wait, configmap/other-workspace-kept, '--for=jsonpath={.data.ours}=1', --timeout=5s]
  live:
  - {object: configmap/other-workspace-kept, has: {data: {ours: '1', more: '2', theirs: z}}}
