apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels: {app: {{ .Release.Name }} }
  template:
    metadata:
      labels: {app: {{ .Release.Name }} }
    spec:
      containers:
        - name: cache
          image: example.com/cache:{{ .Chart.AppVersion }}
          ports:
            - {name: cache, containerPort: {{ .Values.port }} }
          resources:
            limits:
              memory: {{ .Values.memory }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  selector: {app: {{ .Release.Name }} }
  ports:
    - {port: {{ .Values.port }}, targetPort: cache}
