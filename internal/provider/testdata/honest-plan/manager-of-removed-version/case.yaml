title: Another manager wrote the object in a version that the CRD has since dropped, and an update must still apply
source: https://github.com/kubernetes/kubernetes/issues/111937
steps:
- {config: 1.tf, crds: crds.yaml}
- config: 1.tf
  before:
  - [patch, vaults.v1beta1.manager-of-removed-version.example.com/manager-of-removed-version, --field-manager=operator, --type=merge, -p, '{"metadata":
      {"labels": {"seen": "yes"}}}']
- config: 2.tf
  crds: crds-2.yaml
  in_place: true
  kept: [vault.manager-of-removed-version.example.com/manager-of-removed-version]
  live:
  - object: vault.manager-of-removed-version.example.com/manager-of-removed-version
    has:
      spec: {size: 2}
      metadata:
        labels: {seen: 'yes'}
