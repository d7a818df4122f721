title: A controller rewrites 1000m as 1 inside an unkeyed list, which is no drift, and another field is then edited
source: https://github.com/argoproj/argo-rollouts/issues/3281
steps:
- {config: 1.tf, crds: crds.yaml}
- config: 1.tf
  before:
  - [patch, rollout.controller-respells.example.com/controller-respells, --field-manager=controller, --type=merge, -p, '{"spec":{"containers":[{"name":"main","cpu":"1"}]}}']
  in_place: true
- config: 2.tf
  in_place: true
  live:
  - object: rollout.controller-respells.example.com/controller-respells
    has:
      spec: {replicas: 2}
