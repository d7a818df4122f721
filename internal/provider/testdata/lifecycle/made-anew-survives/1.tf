resource "kubernetes_manifest" "this" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "made-anew-survives", namespace = "default" }
  }
}
