resource "kubernetes_manifest" "this" {
  manifest = {
    apiVersion = "custom-collections-emptied.example.com/v1"
    kind       = "Crate"
    metadata   = { name = "custom-collections-emptied", namespace = "default" }
    spec       = { notes = { a = "b" }, tags = ["a"] }
  }
}
