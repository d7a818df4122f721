title: A CRD with other people's objects is not destroyed, until force_destroy is set
steps:
- {config: 1.tf}
- config: 2.tf
  before:
  - [create, -f, theirs.yaml]
  warning: [Pool]
  fails: ['7', force_destroy]
  kept: [crd/pools.crd-in-use.example.com, pool.crd-in-use.example.com/a, pool.crd-in-use.example.com/owned]
  live:
  - {object: crd/pools.crd-in-use.example.com, lacks: [metadata.deletionTimestamp]}
- {config: 3.tf, in_place: true}
- config: 2.tf
  warning: [Pool]
