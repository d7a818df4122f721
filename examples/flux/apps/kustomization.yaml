resources:
  - namespace.yaml
  - shop/deployment.yaml
  - shop/claim.yaml
  - cache/release.yaml
configMapGenerator:
  - name: shop
    literals:
      - URL=https://shop.${DOMAIN}
