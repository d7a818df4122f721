resource "morph_manifest" "this" {
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "dropped-block-held-by-hand", namespace = "default" }
    spec = {
      selector = { matchLabels = { app = "a" } }
      template = {
        metadata = { labels = { app = "a" } }
        spec     = { containers = [{ name = "app", image = "example.com/app:1" }] }
      }
    }
  }
}
