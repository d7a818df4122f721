title: A patch takes over an image; destroy cannot take the image away, and says so
steps:
  - config: 1.tf
    before: [[create, deployment, patch-required-field, --image=example.com/app:1]]
    live: [{object: deployment/patch-required-field, has: {spec: {template: {spec: {containers: [{image: 'example.com/app:2'}]}}}}}]
survivors: [{object: deployment/patch-required-field, has: {spec: {template: {spec: {containers: [{image: 'example.com/app:2'}]}}}}}]
