title: 'A Job fails while it is waited for: the apply ends at once, and says why'
steps:
- config: 1.tf
  fails: [BackoffLimitExceeded]
  live:
  - {object: job/wait-job-failed}
