title: The apply that imports a Deployment also sets the Recreate strategy
source: https://github.com/linuxfoundation/lfx-self-serve/issues/1523
steps:
- config: 1.tf
  before:
  - [apply, -f, existing.yaml]
  in_place: true
  live:
  - object: deployment/import-to-recreate
    has:
      spec:
        strategy: {type: Recreate}
    lacks: [spec.strategy.rollingUpdate]
