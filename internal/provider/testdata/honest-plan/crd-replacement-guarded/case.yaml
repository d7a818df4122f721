title: With -replace, a CRD that has an object is not deleted either
steps:
- {config: 1.tf}
- config: 1.tf
  before:
  - [wait, --for=condition=Established, crd/pools.crd-replacement-guarded.example.com]
  - [create, -f, theirs.yaml]
  replace: true
  fails: [1 object, force_destroy, its data]
  kept: [crd/pools.crd-replacement-guarded.example.com, pool.crd-replacement-guarded.example.com/a]
- config: 1.tf
  before:
  - [delete, -f, theirs.yaml]
