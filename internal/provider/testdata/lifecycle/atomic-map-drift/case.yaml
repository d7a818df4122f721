title: A key added by hand to a Service's selector, which the server treats as one value, is drift
source: https://github.com/argoproj/argo-rollouts/issues/83
steps:
- {config: 1.tf}
- config: 1.tf
  before:
  - [patch, service/atomic-map-drift, --type=merge, -p, '{"spec":{"selector":{"track":"debug"}}}']
  in_place: true
  live:
  - object: service/atomic-map-drift
    lacks: [spec.selector.track]
