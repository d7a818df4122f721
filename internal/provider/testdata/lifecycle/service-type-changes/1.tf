resource "kubernetes_manifest" "this" {
  manifest = {
    apiVersion = "v1"
    kind       = "Service"
    metadata   = { name = "service-type-changes", namespace = "default" }
    spec       = { type = "ClusterIP", ports = [{ port = 80, targetPort = "8080" }] }
  }
}

output "object" {
  value = nonsensitive(kubernetes_manifest.this.object)
}
