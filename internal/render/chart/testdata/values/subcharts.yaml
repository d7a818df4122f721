tags: {sessions: true}
global: {labels: {team: sales}, zone: {as: map}}
cache: {enabled: false}
sessions:
  global: {zone: south, labels: {own: label}}
  metrics: {enabled: true, every: 1m}
