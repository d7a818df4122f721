title: Destroying a patch puts back the value that it overwrote, as with aws-auth's mapRoles, and removes the key that it added
steps:
- config: 1.tf
  before:
  - [create, configmap, patch-restores, --field-manager=cloud, --from-literal=mapRoles=nodes]
  live:
  - {object: configmap/patch-restores, has: {data: {mapRoles: 'nodes,admins', mapUsers: ann}}}
survivors:
- {object: configmap/patch-restores, has: {data: {mapRoles: nodes}}, lacks: [data.mapUsers]}
