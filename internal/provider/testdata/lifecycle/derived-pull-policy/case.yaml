title: A pull policy follows the image's tag, and a volume's default source gives way to a real one
steps:
  - {config: 1.tf}
  - config: 2.tf
    in_place: true
    live:
      - object: deployment/derived-pull-policy
        has: {spec: {template: {spec: {containers: [{imagePullPolicy: Always}]}}}}
        lacks: ['spec.template.spec.volumes[0].emptyDir']
