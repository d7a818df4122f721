title: A custom resource's map and its required set lose their last entries
steps:
  - {config: 1.tf, crds: crds.yaml}
  - config: 2.tf
    in_place: true
    live: [{object: crate.custom-collections-emptied.example.com/custom-collections-emptied, has: {spec: {notes: {}, tags: []}}, lacks: [spec.notes.a]}]
  - config: 1.tf
    live: [{object: crate.custom-collections-emptied.example.com/custom-collections-emptied, has: {spec: {notes: {a: b}, tags: [a]}}}]
