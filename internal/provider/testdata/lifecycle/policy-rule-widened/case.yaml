title: A key added by hand to a NetworkPolicy's rule is drift
steps:
  - {config: 1.tf}
  - config: 1.tf
    before:
      - [patch, networkpolicy/policy-rule-widened, --type=json, -p, '[{"op":"add","path":"/spec/ingress/0/from/0/namespaceSelector","value":{}}]']
    live: [{object: networkpolicy/policy-rule-widened, lacks: ['spec.ingress[0].from[0].namespaceSelector']}]
