replicaCount: 1
memory: 64Mi
port: 6379
