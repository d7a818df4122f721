resource "morph_manifest" "this" {
  count    = 4
  manifest = { apiVersion = "v1", kind = "ServiceAccount", metadata = { name = "twins-without-fields", namespace = "default" } }
  field_manager {
    name = "platform"
  }
}
