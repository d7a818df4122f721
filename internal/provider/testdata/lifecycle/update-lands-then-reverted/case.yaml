title: An update lands though every answer is lost; the configuration is reverted, and so must the object be
steps:
- config: 1.tf
  live:
  - {object: rolebinding/update-lands-then-reverted}
- config: 2.tf
  faults:
  - {method: PATCH, path: /update-lands-then-reverted, answer: 400, lands: true, times: 99}
  may_fail: true
- config: 1.tf
  in_place: true
  live:
  - object: rolebinding/update-lands-then-reverted
    lacks: [subjects]
