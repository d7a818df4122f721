resource "morph_patch" "this" {
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "patch-required-field", namespace = "default" }
    spec       = { template = { spec = { volumes = [{ name = "cache", emptyDir = {} }] } } }
  }
}
