title: While manifest_wo_version stays, a new label neither rotates nor erases a write-only password
steps:
- {config: 1.tf}
- config: 2.tf
  unstored: [run-1, cnVuLTE=]
  live:
  - {object: secret/write-only-kept, has: {metadata: {labels: {team: b}}, data: {password: cnVuLTE=}}}
- config: 3.tf
  unstored: [run-1, cnVuLTE=]
  live:
  - {object: secret/write-only-kept, has: {metadata: {labels: {team: c}}, data: {password: cnVuLTE=}}}
