variable "mode" {}

resource "kubernetes_manifest" "settings" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "infra", namespace = "shop" }
    immutable  = var.mode
  }
}
