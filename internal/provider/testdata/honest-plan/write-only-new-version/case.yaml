title: A new manifest_wo_version sends the values anew and removes a dropped one; any write refills one that is missing
steps:
- {config: 1.tf}
- config: 2.tf
  in_place: true
  live:
  - {object: secret/write-only-new-version, has: {data: {password: cnVuLTI=}}, lacks: [data.token]}
- config: 3.tf
  before:
  - [patch, secret/write-only-new-version, --type=json, -p, '[{"op":"remove","path":"/data/password"}]']
  live:
  - {object: secret/write-only-new-version, has: {data: {password: cnVuLTM=}}}
