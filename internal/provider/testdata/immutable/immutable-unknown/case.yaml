title: An unknown image plans an update, which the server refuses; the next plan knows it, and replaces the Job
steps:
  - {config: 1.tf}
  - {config: 2.tf, in_place: true, fails: [field is immutable], kept: [job/immutable-unknown]}
  - config: 2.tf
    live: [{object: job/immutable-unknown, has: {spec: {template: {spec: {containers: [{image: 'example.com/app:2'}]}}}}}]
