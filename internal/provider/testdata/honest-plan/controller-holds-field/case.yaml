title: A controller takes a field; the plan warns that the apply will conflict and, once the field is dropped, that it stays
steps:
- {config: 1.tf}
- config: 1.tf
  before:
  - [patch, configmap/controller-holds-field, --field-manager=tuner, -p, '{"data":{"level":"9"}}']
  warning: [data.level, tuner, conflict]
  fails: [tuner]
  live:
  - {object: configmap/controller-holds-field, has: {data: {level: '9'}}}
- config: 2.tf
  warning: [data.level, tuner, stay]
  live:
  - {object: configmap/controller-holds-field, has: {data: {mode: fast, level: '9'}}}
