title: A CRD gives up its conversion webhook after an injector has added the caBundle
source: https://github.com/kubernetes/kubernetes/issues/108081
steps:
- {config: 1.tf}
- config: 2.tf
  before:
  - [patch, crd/vaults.crd-drops-conversion.example.com, --field-manager=injector, --type=merge, -p, '{"spec": {"conversion": {"webhook": {"clientConfig":
      {"caBundle": "LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJlVENDQVIrZ0F3SUJBZ0lVSzlIV1prOHdKY3VSTmcxNGN2SHVrY3BZVm1jd0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXd3SFpYaGhiWEJzWlRBZUZ3MHlOakV5TWpreE5qVTJORGRhRncwek5qRXlNall4TmpVMgpORGRhTUJJeEVEQU9CZ05WQkFNTUIyVjRZVzF3YkdVd1dUQVRCZ2NxaGtqT1BRSUJCZ2dxaGtqT1BRTUJCd05DCkFBU2hOS1FORk1pejhqQytLUTcySzYxKzRsM05DUFFwejNsS000bTdUTTk3eFh2RHd6ajNqd0I5T2tGVU53WG8KMHllcGMxT1dvR29ObDdVbHB1U0RUS0h2bzFNd1VUQWRCZ05WSFE0RUZnUVV2NERSbDAxR2Yvd1JPc3ZqOEhkcAplbmhDeW5Fd0h3WURWUjBqQkJnd0ZvQVV2NERSbDAxR2Yvd1JPc3ZqOEhkcGVuaEN5bkV3RHdZRFZSMFRBUUgvCkJBVXdBd0VCL3pBS0JnZ3Foa2pPUFFRREFnTklBREJGQWlFQW04Y1RSNEs5SkxXV2ZnZGZCZzR2ZTVKbDQ2eXgKR0hzQ2tUNG9WRXR6dFVnQ0lFMys1RFY5SnVDcXlaZ1p6ZU5waE51ZEFjVXdxaUkrTU9OYVgzY0hqUDJ2Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K"}}}}}']
  in_place: true
  kept: [crd/vaults.crd-drops-conversion.example.com]
  live:
  - object: crd/vaults.crd-drops-conversion.example.com
    has:
      spec:
        conversion: {strategy: None}
    lacks: [spec.conversion.webhook]
