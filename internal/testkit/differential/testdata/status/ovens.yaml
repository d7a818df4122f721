apiVersion: bakery.example.com/v1
kind: Oven
metadata: {name: deck}
spec: {trays: 6, fuel: wood}
status:
  phase: Hot
  trays: 5
  bakes: 10
  lit: "2030-01-31T04:00:00Z"
  zones: {top: 240.5, floor: 220}
  cooks: [early, late]
  log: {any: [thing]}
  conditions:
    - {type: Ready, status: "True"}
    - {type: Clean, status: "False", reason: Soot}
---
apiVersion: bakery.example.com/v1
kind: Oven
metadata: {name: spare}
status: {phase: Cold}
