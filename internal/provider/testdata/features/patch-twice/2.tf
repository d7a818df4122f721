resource "morph_patch" "two" {
  manifest = {
    apiVersion = "v1"
    kind       = "Secret"
    metadata   = { name = "patch-twice", namespace = "default" }
    stringData = { three = "3" }
  }
}
