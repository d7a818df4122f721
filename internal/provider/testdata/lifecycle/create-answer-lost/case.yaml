title: A create lands, but a load balancer answers 502
steps:
- config: 1.tf
  faults:
  - {method: PATCH, path: /create-answer-lost, answer: 502, lands: true}
  live:
  - {object: configmap/create-answer-lost}
- config: 1.tf
  kept: [configmap/create-answer-lost]
