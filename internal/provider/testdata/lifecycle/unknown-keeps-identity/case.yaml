title: A label edit makes one manifest wholly unknown; what is named after it must not be replaced
steps:
- config: 1.tf
  live:
  - {object: configmap/unknown-keeps-identity}
  - {object: secret/unknown-keeps-identity}
- config: 2.tf
  in_place: true
  kept: [secret/unknown-keeps-identity]
  live:
  - object: configmap/unknown-keeps-identity
    has:
      metadata:
        labels: {team: b}
