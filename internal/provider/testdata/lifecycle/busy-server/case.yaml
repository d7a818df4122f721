title: A refresh meets a 503, and a write a 429 with no Retry-After
steps:
- config: 1.tf
  live:
  - {object: configmap/busy-server}
- config: 2.tf
  faults:
  - {method: GET, path: /busy-server, answer: 503}
  - {method: PATCH, path: /busy-server, answer: 429, times: 2}
  live:
  - object: configmap/busy-server
    has:
      data: {a: '2'}
