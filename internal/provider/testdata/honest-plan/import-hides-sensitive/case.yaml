title: An import's plan shows neither a value that is marked sensitive nor the one that it replaces
steps:
- config: 1.tf
  before:
  - [create, configmap, import-hides-sensitive, '--from-literal=url=postgres://u:tiger-lily@db', --from-literal=token=snapdragon]
  hidden: [tiger-lily, snapdragon, larkspur]
  live:
  - {object: configmap/import-hides-sensitive, has: {data: {token: larkspur}}}
