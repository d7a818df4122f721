title: A renamed resource would delete its object and make it anew, so the plan advises a moved block
steps:
- {config: 1.tf}
- config: 2.tf
  warning: [moved]
  live:
  - {object: configmap/address-change-warned}
