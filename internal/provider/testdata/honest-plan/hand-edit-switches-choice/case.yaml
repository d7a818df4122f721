title: A person picks another probe handler, strategy and source of a variable; what cannot stand beside the manifest's choice goes
steps:
- {config: 1.tf}
- config: 1.tf
  before:
  - [patch, deployment/hand-edit-switches-choice, --type=json, -p, '[{"op":"replace","path":"/spec/strategy","value":{"type":"RollingUpdate"}},
      {"op":"replace","path":"/spec/template/spec/containers/0/livenessProbe","value":{"httpGet":{"port":80}}},
      {"op":"replace","path":"/spec/template/spec/containers/0/env/0","value":{"name":"A","valueFrom":{"fieldRef":{"fieldPath":"metadata.name"}}}}]']
  in_place: true
  warning: ['livenessProbe.httpGet: will be removed', 'valueFrom: will be removed', 'rollingUpdate: will be removed']
  live:
  - object: deployment/hand-edit-switches-choice
    has: {spec: {strategy: {type: Recreate}, template: {spec: {containers: [{env: [{value: a}], livenessProbe: {tcpSocket: {port: 80}}}]}}}}
