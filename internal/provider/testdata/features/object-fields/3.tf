resource "kubernetes_manifest" "this" {
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "object-fields", namespace = "default" }
    spec = {
      selector = { matchLabels = { app = "a" } }
      template = {
        metadata = { labels = { app = "a" } }
        spec     = { containers = [{ name = "main", image = "example.com/app:2" }] }
      }
    }
  }
}

output "replicas" {
  value = nonsensitive(morph_manifest.this.object.spec.replicas)
}
