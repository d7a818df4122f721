resource "kubernetes_manifest" "this" {
  manifest = {
    apiVersion = "respelled-then-edited.example.com/v1"
    kind       = "Crate"
    metadata   = { name = "respelled-then-edited", namespace = "default" }
    spec       = { size = 1, every = "1h", pods = [{ requests = { cpu = 0.5 } }] }
  }
}
