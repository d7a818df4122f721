title: A sensitive value outside a Secret does not show through object
source: https://github.com/hashicorp/terraform-provider-kubernetes/issues/1728
steps:
- config: 1.tf
  hidden: [open-sesame]
  outputs: {mode: fast}
  live:
  - {object: configmap/sensitive-fields}
- config: 2.tf
  hidden: [open-sesame, abracadabra]
  in_place: true
