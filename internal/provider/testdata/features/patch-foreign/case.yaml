title: One key is added to an object of someone else's, and destroy takes only that key away
source: https://github.com/hashicorp/terraform-provider-kubernetes/issues/723
steps:
- config: 1.tf
  before:
  - [create, configmap, patch-foreign, --from-literal=theirs=1]
  live:
  - object: configmap/patch-foreign
    has:
      data: {theirs: '1', ours: '2'}
survivors:
- object: configmap/patch-foreign
  has:
    data: {theirs: '1'}
  lacks: [data.ours]
