apiVersion: v2
name: store
version: 1.4.0
appVersion: "2.1"
kubeVersion: ">=1.30.0-0"
dependencies:
  - {name: common, version: 1.x}
  - name: cache
    version: 1.x
    condition: cache.enabled
    import-values: [{child: service, parent: cacheService}]
  - {name: cache, version: 1.x, alias: sessions, tags: [sessions]}
