title: A password reaches the cluster, and neither the plan nor the state; other edits keep it
source: https://github.com/hashicorp/terraform-provider-kubernetes/issues/1728
steps:
- config: 1.tf
  hidden: [open-sesame]
  unstored: [open-sesame, b3Blbi1zZXNhbWU=]
  live:
  - object: secret/write-only
    has:
      data: {password: b3Blbi1zZXNhbWU=}
- config: 2.tf
  in_place: true
  live:
  - object: secret/write-only
    has:
      data: {user: cm9vdA==, password: b3Blbi1zZXNhbWU=}
- config: 3.tf
  in_place: true
  unstored: [abracadabra, YWJyYWNhZGFicmE=]
  live:
  - object: secret/write-only
    has:
      data: {password: YWJyYWNhZGFicmE=}
