env: &env {MODE: 0644, ON: on, RATIO: 1.10, LARGE: 12345678901234567890, DAY: 2026-01-02, EMPTY: ""}
resources: {<<: *env}
---
copies: 3
extra:
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: extra}}
