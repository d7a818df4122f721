resource "kubernetes_manifest" "this" {
  manifest = {
    apiVersion = "immutable-custom.example.com/v1"
    kind       = "Crate"
    metadata   = { name = "immutable-custom", namespace = "default" }
    spec       = { size = 1 }
  }
}
