title: A resource that shared the manager Terraform leaves it, and takes only its own fields along
steps:
- {config: 1.tf}
- config: 2.tf
  before:
  - [apply, --server-side, --field-manager=Terraform, -f, all.yaml]
  in_place: true
  live:
  - {object: configmap/manager-handed-over, has: {data: {ours: '2', theirs: x}}, lacks: [data.dropped]}
