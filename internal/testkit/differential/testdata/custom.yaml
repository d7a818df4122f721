apiVersion: bakery.example.com/v1
kind: Order
metadata: {name: wedding, labels: {size: large}}
spec:
  customer: hall-7
  due: "2030-01-31T12:00:00Z"
  least: 2
  most: 10
  discount: 0.25
  share: 50%
  tags: [sweet, tall]
  prices: {cake: 40}
  delivery: {address: 10.0.0.1}
  lines:
    - {item: cake, count: 1, glaze: sugar}
    - {item: bun, size: small}
  notes: {any: [thing]}
  card:
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: card, labels: {colour: white}}
    data: {text: hello}
status: {phase: Baking}
---
apiVersion: bakery.example.com/v1
kind: Order
metadata: {generateName: daily-}
spec:
  customer: cafe
  delivery: {pickup: true}
  lines: [{item: rye}]
