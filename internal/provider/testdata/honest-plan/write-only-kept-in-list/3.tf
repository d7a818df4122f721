resource "morph_manifest" "this" {
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "write-only-kept-in-list", namespace = "default" }
    spec = {
      selector = { matchLabels = { app = "a" } }
      template = {
        metadata = { labels = { app = "a" } }
        spec     = { containers = [{ name = "app", image = "example.com/app:3" }] }
      }
    }
  }
  manifest_wo         = { spec = { template = { spec = { containers = [{ name = "app", env = [{ name = "TOKEN", value = null }] }] } } } }
  manifest_wo_version = 1
}
