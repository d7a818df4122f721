title: A Job's image changes, which the server allows only by replacement
source: https://github.com/pulumi/pulumi-kubernetes/issues/330
steps:
- {config: 1.tf}
- config: 2.tf
  live:
  - object: job/immutable-job
    has:
      spec:
        template:
          spec:
            containers:
            - {image: 'example.com/migrate:2'}
