title: object holds only the chosen paths, drift is found outside them, and the rest can be had back
steps:
  - {config: 1.tf, unstored: [terminationMessagePath], outputs: {keys: [[name, namespace, uid], [template]]}}
  - config: 1.tf
    before: [[set, env, deployment/object-fields, A=drifted]]
    warning: [was changed outside Terraform]
    live: [{object: deployment/object-fields, has: {spec: {template: {spec: {containers: [{env: [{value: a}]}]}}}}}]
  - {config: 2.tf, error: ['object_fields: spec.replcas', 'did you mean "replicas"']}
  - {config: 3.tf, in_place: true, outputs: {replicas: 1}}
