apiVersion: apps/v1
kind: StatefulSet
metadata: {name: generated}
spec:
  selector: {matchLabels: {app: a}}
  template:
    metadata: {labels: {app: a}}
    spec: {containers: [{name: main, image: "example.com/app:1", ports: [{containerPort: 80}]}]}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: generated}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: "example.com/app:1"}]}}}
---
apiVersion: v1
kind: Service
metadata: {name: generated}
spec: {type: NodePort, selector: {app: a}, ports: [{port: 80}]}
---
apiVersion: v1
kind: Secret
metadata: {name: generated}
stringData: {password: sesame}
