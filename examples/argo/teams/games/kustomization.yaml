resources: [quota.yaml]
namePrefix: games-
