title: A release in one YAML file is read as kubectl reads it, and applied in order
source: https://github.com/gavinbunney/terraform-provider-kubectl/issues/61
steps:
- config: 1.tf
  hidden: [open-sesame]
  outputs:
    keys: [ConfigMap/default/release-in-stages, Pod/default/release-in-stages]
  live:
  - object: configmap/release-in-stages
    has:
      data: {expires: '2027-01-02'}
  - object: pod/release-in-stages
    has:
      spec:
        volumes:
        - secret: {defaultMode: 256}
  - {object: secret/release-in-stages}
  - {object: clusterrole/release-in-stages}
  - {object: kettle.release-in-stages.example.com/release-in-stages}
