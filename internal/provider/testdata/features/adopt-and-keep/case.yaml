title: An object that exists is adopted, and outlives destroy
source: https://github.com/gavinbunney/terraform-provider-kubectl/issues/64
steps:
- config: 1.tf
  before:
  - [create, serviceaccount, adopt-and-keep]
  kept: [serviceaccount/adopt-and-keep]
  live:
  - object: serviceaccount/adopt-and-keep
    has: {automountServiceAccountToken: false}
survivors:
- {object: serviceaccount/adopt-and-keep}
