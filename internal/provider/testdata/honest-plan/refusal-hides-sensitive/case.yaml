title: The server refuses a value that no plan checked, and the error has its path but not the value
steps:
- config: 1.tf
  before:
  - [create, service, clusterip, refusal-hides-sensitive, --tcp=80]
  fails: [spec.sessionAffinity]
  hidden: [tiger-lily]
survivors:
- {object: service/refusal-hides-sensitive}
