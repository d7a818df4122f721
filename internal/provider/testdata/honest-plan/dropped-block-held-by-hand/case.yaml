title: A dropped probe goes whole though a person tuned it, and a limit that a person added outlives the dropped one
steps:
- {config: 1.tf}
- config: 2.tf
  before:
  - [patch, deployment/dropped-block-held-by-hand, -p,
    '{"spec":{"template":{"spec":{"containers":[{"name":"app","livenessProbe":{"failureThreshold":9},"resources":{"limits":{"cpu":"2","memory":"1Gi"}}}]}}}}']
  in_place: true
  live:
  - object: deployment/dropped-block-held-by-hand
    has: {spec: {template: {spec: {containers: [{resources: {limits: {memory: 1Gi}}}]}}}}
    lacks: ['spec.template.spec.containers[0].livenessProbe', 'spec.template.spec.containers[0].resources.limits.cpu']
