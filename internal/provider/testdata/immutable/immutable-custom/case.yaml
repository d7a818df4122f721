title: A custom resource's rule on oldSelf warns by default, and replaces when asked to
steps:
  - {config: 1.tf, crds: crds.yaml}
  - {config: 2.tf, in_place: true, warning: [spec.size, on_immutable], fails: [is fixed], kept: [crate.immutable-custom.example.com/immutable-custom]}
  - {config: 3.tf, live: [{object: crate.immutable-custom.example.com/immutable-custom, has: {spec: {size: 2}}}]}
