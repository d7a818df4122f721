resource "morph_manifest" "this" {
  manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "second-address-warned", namespace = "default" }, data = { a = "1" } }
}
