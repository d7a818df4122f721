title: A person lowers a Pod Security level, then sets an image and scales; each is shown and set back with no conflict
steps:
- {config: 1.tf}
- config: 1.tf
  before:
  - [label, --overwrite, namespace/hand-edit-set-back, pod-security.kubernetes.io/enforce=privileged]
  shown: [pod-security.kubernetes.io/enforce]
  live:
  - object: namespace/hand-edit-set-back
    has: {metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}}
- config: 1.tf
  before:
  - [set, image, deployment/hand-edit-set-back, 'app=example.com/app:9']
  - [scale, deployment/hand-edit-set-back, --replicas=5]
  in_place: true
  shown: [image, replicas]
  live:
  - object: deployment/hand-edit-set-back
    has: {spec: {replicas: 2, template: {spec: {containers: [{image: 'example.com/app:1'}]}}}}
survivors:
- {object: namespace/hand-edit-set-back}
