# Every key that commit 2e20bb0 reads.
crd: [crds]
kubernetes-version: 1.34
var-file: infra/prod.tfvars
skip: [CronJob]
ignore: ["unknown-field:spec.ports[*].nmae", 'value:.metadata.labels["a b"]', "type:not..a[path"]
exclude: [apps/old, crds]
output: json
allow-missing-schemas: true
placeholders: true
fail-on-warning: true
verbose: true
default-path: .
namespace: shop
resource-type: morph_manifest
