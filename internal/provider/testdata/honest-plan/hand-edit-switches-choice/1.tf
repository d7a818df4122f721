resource "morph_manifest" "this" {
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "hand-edit-switches-choice", namespace = "default" }
    spec = {
      selector = { matchLabels = { app = "a" } }
      strategy = { type = "Recreate" }
      template = {
        metadata = { labels = { app = "a" } }
        spec     = { containers = [{ name = "app", image = "example.com/app:1", env = [{ name = "A", value = "a" }], livenessProbe = { tcpSocket = { port = 80 } } }] }
      }
    }
  }
}
