import {
  to = kubernetes_manifest.this
  id = "apiVersion=v1,kind=Service,namespace=default,name=import-from-namesake"
}

resource "kubernetes_manifest" "this" {
  manifest = {
    apiVersion = "v1"
    kind       = "Service"
    metadata   = { name = "import-from-namesake", namespace = "default" }
    spec       = { selector = { app = "a" }, ports = [{ port = 8080 }] }
  }
}
