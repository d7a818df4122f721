title: A NetworkPolicy with no policyTypes gains egress rules, which must take effect as they would on a new object
source: https://github.com/hashicorp/vault-helm/issues/662
steps:
- {config: 1.tf}
- config: 2.tf
  in_place: true
  live:
  - object: networkpolicy/derived-default-stale
    has:
      spec:
        policyTypes: [Ingress, Egress]
