title: Objects are read by name and by label
steps:
- config: 1.tf
  before:
  - [create, configmap, read-objects, --from-literal=mode=fast]
  - [label, configmap/read-objects, story=read-objects]
  outputs:
    mode: fast
    names: [read-objects]
  live: &id001
  - {object: configmap/read-objects}
survivors: *id001
