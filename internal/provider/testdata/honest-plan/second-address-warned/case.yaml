title: An object that one resource has is imported to a second address, with a warning; -replace alone gets none
steps:
- {config: 1.tf}
- config: 1.tf
  replace: true
  hidden: [two addresses]
- config: 2.tf
  warning: [two addresses, destroying either deletes it]
- config: 1.tf
  hidden: [two addresses]
  kept: [configmap/second-address-warned]
  live:
  - {object: configmap/second-address-warned}
