apiVersion: v1
kind: ResourceQuota
metadata:
  name: quota
spec:
  hard: {pods: "50"}
