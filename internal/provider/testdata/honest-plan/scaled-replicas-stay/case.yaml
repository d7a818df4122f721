title: Replicas that an autoscaler or a person wrote through the scale subresource survive their removal from the manifest
steps:
- {config: 1.tf}
- config: 2.tf
  before:
  - [patch, deployment/scaled-replicas-stay-auto, --subresource=scale, --field-manager=autoscaler, --type=merge, -p, '{"spec":{"replicas":7}}']
  - [scale, deployment/scaled-replicas-stay-hand, --replicas=5]
  in_place: true
  live:
  - {object: deployment/scaled-replicas-stay-auto, has: {spec: {replicas: 7}}}
  - {object: deployment/scaled-replicas-stay-hand, has: {spec: {replicas: 5}}}
