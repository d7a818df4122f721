title: A Deployment's selector changes, so it is replaced; writing out a default replaces nothing
steps:
- {config: 1.tf}
- config: 2.tf
  in_place: true
  kept: [deployment/immutable-selector]
- config: 3.tf
  live:
  - object: deployment/immutable-selector
    has:
      spec:
        selector:
          matchLabels: {app: renamed}
