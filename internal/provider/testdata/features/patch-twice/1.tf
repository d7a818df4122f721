resource "morph_patch" "one" {
  manifest = {
    apiVersion = "v1"
    kind       = "Secret"
    metadata   = { name = "patch-twice", namespace = "default" }
    stringData = { one = "1" }
  }
}

resource "morph_patch" "two" {
  manifest = {
    apiVersion = "v1"
    kind       = "Secret"
    metadata   = { name = "patch-twice", namespace = "default" }
    stringData = { two = "2" }
  }
}
