apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    app: catalogue
  ports:
    - port: {{ .Values.port }}
