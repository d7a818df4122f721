title: Of several resources that create one object with no fields, under one manager's name, only one has it
steps:
- config: 1.tf
  warning: [two addresses]
  fails: [exists already]
  live:
  - {object: serviceaccount/twins-without-fields}
