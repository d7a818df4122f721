apiVersion: v1
kind: Service
metadata: {name: import-from-namesake, labels: {theirs: "1"}}
spec: {sessionAffinity: ClientIP, selector: {app: a, track: old}, ports: [{port: 80}]}
