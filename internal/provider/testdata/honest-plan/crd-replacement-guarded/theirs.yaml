apiVersion: crd-replacement-guarded.example.com/v1
kind: Pool
metadata: {name: a}
