title: A controller respells a duration and a list's quantity, and both are then edited with no conflict
steps:
  - {config: 1.tf, crds: crds.yaml}
  - config: 2.tf
    before:
      - [patch, crate.respelled-then-edited.example.com/respelled-then-edited, --field-manager=controller, --type=merge, -p, '{"spec":{"every":"1h0m0s","pods":[{"requests":{"cpu":"500m"},"extra":{}}]}}']
    live: [{object: crate.respelled-then-edited.example.com/respelled-then-edited, has: {spec: {size: 2, every: 1h0m0s}}}]
  - config: 3.tf
    live: [{object: crate.respelled-then-edited.example.com/respelled-then-edited, has: {spec: {every: 2h, pods: [{requests: {cpu: 2}}]}}}]
