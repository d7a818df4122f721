every: 30s
