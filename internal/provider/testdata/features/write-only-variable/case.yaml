title: A write-only variable joins a container's others, is no drift, and is sent anew with its version
steps:
  - {config: 1.tf, hidden: [open-sesame], unstored: [open-sesame]}
  - config: 1.tf
    before: [[set, env, deployment/write-only-variable, TOKEN=rotated-by-hand]]
    hidden: [rotated-by-hand]
    unstored: [rotated-by-hand]
    live: [{object: deployment/write-only-variable, has: {spec: {template: {spec: {containers: [{env: [{value: a}, {value: rotated-by-hand}]}]}}}}}]
  - config: 2.tf
    unstored: [abracadabra]
    live: [{object: deployment/write-only-variable, has: {spec: {template: {spec: {containers: [{env: [{value: a}, {value: abracadabra}]}]}}}}}]
