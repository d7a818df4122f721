title: An error names the path of a wrong value and does not quote it, since it may be sensitive
steps:
- config: 1.tf
  error: [metadata.labels]
  hidden: [tiger-lily]
