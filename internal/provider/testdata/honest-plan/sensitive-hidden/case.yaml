title: A value that is only marked sensitive is in no plan, and the edit beside it stays readable
steps:
- config: 1.tf
  hidden: [tiger-lily]
  live:
  - {object: configmap/sensitive-hidden}
- config: 2.tf
  hidden: [tiger-lily, snapdragon]
  shown: [thorough]
