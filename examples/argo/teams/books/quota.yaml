apiVersion: v1
kind: ResourceQuota
metadata:
  name: books
spec:
  hard: {pods: "20"}
