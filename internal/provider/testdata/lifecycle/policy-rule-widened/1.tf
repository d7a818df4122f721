resource "kubernetes_manifest" "this" {
  manifest = {
    apiVersion = "networking.k8s.io/v1"
    kind       = "NetworkPolicy"
    metadata   = { name = "policy-rule-widened", namespace = "default" }
    spec       = { podSelector = {}, ingress = [{ ports = [{ port = 80 }], from = [{ podSelector = {} }] }] }
  }

  field_manager {
    force_conflicts = true
  }
}
