title: A CIDR range with host bits, which this cluster accepts, is applied
source: https://github.com/kubernetes/kubernetes/pull/94484
steps:
- config: 1.tf
  live:
  - {object: networkpolicy/cluster-release-decides}
