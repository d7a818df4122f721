# Source: shop/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: shop
  labels: {a b: c}
spec:
  ports:
    - {port: 80, nmae: web}
---
apiVersion: certs.example.com/v1
kind: Certificate
metadata: {name: shop, namespace: shop}
spec:
  secretName: shop
  dnsName: [shop.example.com]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
immutable: ${LOCKED}
data: {mode: slow, mode: fast}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: blue}
