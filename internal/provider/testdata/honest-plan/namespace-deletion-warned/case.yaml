title: The plan that deletes a Namespace names the claim that goes with it
steps:
- config: 1.tf
  live:
  - {object: namespace/namespace-deletion-warned}
- config: 2.tf
  before:
  - [apply, --namespace=namespace-deletion-warned, -f, claim.yaml]
  warning: [orders-db]
