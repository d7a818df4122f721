title: A write-only variable of a container is kept while the image changes, also after a person has changed it
steps:
- {config: 1.tf}
- config: 2.tf
  unstored: [run-1]
  live:
  - {object: deployment/write-only-kept-in-list, has: {spec: {template: {spec: {containers: [{image: 'example.com/app:2', env: [{name: TOKEN, value: run-1}]}]}}}}}
- config: 3.tf
  before:
  - [set, env, deployment/write-only-kept-in-list, TOKEN=by-hand]
  unstored: [by-hand]
  live:
  - {object: deployment/write-only-kept-in-list, has: {spec: {template: {spec: {containers: [{image: 'example.com/app:3', env: [{name: TOKEN, value: by-hand}]}]}}}}}
