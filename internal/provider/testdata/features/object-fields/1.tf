resource "kubernetes_manifest" "this" {
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "object-fields", namespace = "default" }
    spec = {
      selector = { matchLabels = { app = "a" } }
      template = {
        metadata = { labels = { app = "a" } }
        spec     = { containers = [{ name = "main", image = "example.com/app:1", env = [{ name = "A", value = "a" }] }] }
      }
    }
  }

  object_fields = ["spec.template.spec.containers[*].image"]

  field_manager {
    force_conflicts = true
  }
}

output "keys" {
  value = [for part in ["metadata", "spec"] : keys(nonsensitive(morph_manifest.this.object[part]))]
}
