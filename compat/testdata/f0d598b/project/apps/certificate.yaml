apiVersion: certs.example.com/v1
kind: Certificate
metadata:
  name: shop
spec:
  secretName: shop-tls
  dnsName: [shop.example.com]
  renewBefore: 360h
