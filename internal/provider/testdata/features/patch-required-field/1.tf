resource "morph_patch" "this" {
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "patch-required-field", namespace = "default" }
    spec       = { template = { spec = { containers = [{ name = "app", image = "example.com/app:2" }] } } }
  }

  field_manager {
    force_conflicts = true
  }
}
