title: Two resources create one object at the same time; one fails, and the other has it to destroy
steps:
- config: 1.tf
  fails: [exists already]
  live:
  - {object: configmap/twins-one-created}
