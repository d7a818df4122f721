title: A CRD is destroyed when its objects go in the same run, even with no depends_on, or have an owner, or are being deleted
steps:
- {config: 1.tf}
- config: 1.tf
  before:
  - [create, -f, theirs.yaml]
  - [delete, pool.crd-with-own-objects.example.com/leaving, --wait=false]
  live:
  - {object: crd/pools.crd-with-own-objects.example.com}
  - {object: pool.crd-with-own-objects.example.com/ours}
