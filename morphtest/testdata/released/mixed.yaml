apiVersion: shapes.example.com/v1
kind: Signer
metadata: {name: main}
spec:
  solvers:
    - http: {port: 80}
    - dns: {webhook: {hosts: [a, 1.5], off: null}}
---
apiVersion: v1
kind: Secret
metadata: {name: login}
stringData: {password: hunter2}
---
apiVersion: shapes.example.com/v1
kind: Signer
metadata: {name: typo}
spec: {solver: []}
---
apiVersion: shapes.example.com/v9
kind: Signer
---
broken: [
