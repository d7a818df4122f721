resource "morph_manifest" "client" {
  manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "from-kubectl", namespace = "default" }, data = { kept = "a", dropped = "b" } }
}

resource "morph_manifest" "server" {
  manifest = { apiVersion = "v1", kind = "Secret", metadata = { name = "from-kubectl", namespace = "default" }, stringData = { kept = "a", dropped = "b" } }
}
