title: A password that an operator rotates is listed in computed_fields as it is written
steps:
- {config: 1.tf}
- config: 1.tf
  before:
  - [patch, secret/computed-string-data, --type=merge, -p, '{"stringData":{"password":"rotated"}}']
  live:
  - object: secret/computed-string-data
    has:
      data: {password: cm90YXRlZA==}
