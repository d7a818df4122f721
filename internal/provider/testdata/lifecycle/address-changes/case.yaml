title: A document is put first in a list that count walks, so each object moves to the next address
source: https://github.com/hashicorp/terraform-provider-kubernetes/issues/1713
steps:
- {config: 1.tf}
- config: 2.tf
  warning: [moved]
  live:
  - {object: configmap/address-changes-new}
  - {object: configmap/address-changes-a}
  - {object: configmap/address-changes-b}
  - {object: configmap/address-changes-c}
  - {object: configmap/address-changes-d}
  - {object: configmap/address-changes-e}
  - {object: configmap/address-changes-f}
