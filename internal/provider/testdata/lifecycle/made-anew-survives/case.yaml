title: An object that someone deleted and made anew outlives the resource
steps:
  - {config: 1.tf}
  - config: 2.tf
    before: [[delete, configmap/made-anew-survives], [create, configmap, made-anew-survives]]
    kept: [configmap/made-anew-survives]
    live: [{object: configmap/made-anew-survives}]
survivors: [{object: configmap/made-anew-survives}]
