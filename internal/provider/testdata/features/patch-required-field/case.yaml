title: A patch adds a volume that someone else then mounts; destroy cannot take the volume away, and leaves it
steps:
  - config: 1.tf
    before: [[create, deployment, patch-required-field, --image=example.com/app:1]]
  - config: 1.tf
    before:
      - [patch, deployment/patch-required-field, -p, '{"spec": {"template": {"spec": {"containers": [{"name": "app", "volumeMounts": [{"name": "cache", "mountPath": "/cache"}]}]}}}}']
    live: &mounted [{object: deployment/patch-required-field, has: {spec: {template: {spec: {volumes: [{name: cache}]}}}}}]
survivors: *mounted
