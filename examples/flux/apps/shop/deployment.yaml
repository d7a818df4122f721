apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  replicas: 1
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
    spec:
      containers:
        - name: web
          image: example.com/shop:1.5
          envFrom:
            - configMapRef: {name: shop}
          volumeMounts:
            - {name: uploads, mountPath: /uploads}
      volumes:
        - name: uploads
          persistentVolumeClaim: {claimName: uploads}
