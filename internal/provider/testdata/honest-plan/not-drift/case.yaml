title: A sidecar, a label added by hand, an annotation that a controller overwrote and a hand edit in computed_fields all stay
steps:
- {config: 1.tf}
- config: 1.tf
  before:
  - [patch, deployment/not-drift, --field-manager=injector, --type=json, -p,
    '[{"op":"add","path":"/spec/template/spec/containers/-","value":{"name":"proxy","image":"example.com/proxy:1"}}]']
  - [label, deployment/not-drift, added=by-hand]
  - [annotate, --overwrite, --field-manager=some-controller, configmap/not-drift, revision=2]
  - [patch, deployment/not-drift, -p, '{"spec":{"minReadySeconds":9}}']
  shown: [No changes]
- config: 2.tf
  in_place: true
  live:
  - {object: configmap/not-drift, has: {metadata: {annotations: {revision: '2'}}, data: {mode: slow}}}
  - object: deployment/not-drift
    has:
      metadata: {labels: {added: by-hand}}
      spec: {minReadySeconds: 9, template: {spec: {containers: [{image: 'example.com/app:2'}, {name: proxy}]}}}
