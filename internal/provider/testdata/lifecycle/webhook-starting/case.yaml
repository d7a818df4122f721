title: An operator's webhook is not up yet when its first object is written
source: https://github.com/cert-manager/cert-manager/issues/1873
steps:
- config: 1.tf
  faults:
  - {method: PATCH, path: /webhook-starting, answer: 500, times: 3, message: 'Internal error occurred: failed calling webhook "check.example.com":
      connect: connection refused'}
  live:
  - {object: configmap/webhook-starting}
