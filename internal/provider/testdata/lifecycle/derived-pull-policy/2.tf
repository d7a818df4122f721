resource "kubernetes_manifest" "this" {
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "derived-pull-policy", namespace = "default" }
    spec = {
      selector = { matchLabels = { app = "a" } }
      template = {
        metadata = { labels = { app = "a" } }
        spec     = { containers = [{ name = "main", image = "example.com/app:latest" }], volumes = [{ name = "a", configMap = { name = "a" } }] }
      }
    }
  }
}
