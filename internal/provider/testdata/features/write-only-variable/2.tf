resource "kubernetes_manifest" "this" {
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "write-only-variable", namespace = "default" }
    spec = {
      selector = { matchLabels = { app = "a" } }
      template = {
        metadata = { labels = { app = "a" } }
        spec     = { containers = [{ name = "main", image = "example.com/app:2", env = [{ name = "A", value = "a" }] }] }
      }
    }
  }

  manifest_wo         = { spec = { template = { spec = { containers = [{ name = "main", env = [{ name = "TOKEN", value = "abracadabra" }] }] } } } }
  manifest_wo_version = 2
}
