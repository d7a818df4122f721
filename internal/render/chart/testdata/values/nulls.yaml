bytes: null
labels: {tier: null, unset: null, own: null}
resources: {limits: {cpu: null}, requests: null}
cache:
  service: {name: null, port: null, own: null}
