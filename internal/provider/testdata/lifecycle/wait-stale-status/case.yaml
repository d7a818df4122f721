title: A wait for Ready after an update must not end on the status of the older generation
source: https://github.com/fluxcd/helm-controller/issues/265
steps:
- {config: 1.tf, crds: crds.yaml}
- config: 2.tf
  before:
  - [patch, release.wait-stale-status.example.com/wait-stale-status, --subresource=status, --type=merge, -p, '{"status":{"observedGeneration":1,"conditions":[{"type":"Ready","status":"True"}]}}']
  in_place: true
  live:
  - object: release.wait-stale-status.example.com/wait-stale-status
    has:
      status: {observedGeneration: 2}
