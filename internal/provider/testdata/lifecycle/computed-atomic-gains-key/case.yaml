title: A cloud adds expressions to a webhook's selector, which is in computed_fields, and another field is then edited
source: https://github.com/aws-observability/helm-charts/pull/350
steps:
- {config: 1.tf}
- config: 2.tf
  before:
  - [patch, validatingwebhookconfiguration/computed-atomic-gains-key, --field-manager=enforcer, --type=json, -p, '[{"op":
      "add", "path": "/webhooks/0/namespaceSelector/matchExpressions", "value": [{"key": "control-plane", "operator": "DoesNotExist"}]}]']
  in_place: true
  live:
  - object: validatingwebhookconfiguration/computed-atomic-gains-key
    has:
      webhooks:
      - timeoutSeconds: 7
        namespaceSelector:
          matchExpressions:
          - {key: control-plane, operator: DoesNotExist}
