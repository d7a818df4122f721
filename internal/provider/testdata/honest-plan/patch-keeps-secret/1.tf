resource "morph_patch" "secret" {
  manifest = {
    apiVersion = "v1"
    kind       = "Secret"
    metadata   = { name = "patch-keeps-secret", namespace = "default" }
    stringData = { password = "new", added = "x" }
  }
  field_manager {
    force_conflicts = true
  }
}

resource "morph_patch" "this" {
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "patch-keeps-secret", namespace = "default" }
    spec       = { revisionHistoryLimit = 2, template = { spec = { containers = [{ name = "app", image = "example.com/app:2" }] } } }
  }
  field_manager {
    force_conflicts = true
  }
}
