resource "morph_manifest" "this" {
  manifest = {
    apiVersion = "apiextensions.k8s.io/v1"
    kind       = "CustomResourceDefinition"
    metadata   = { name = "pools.crd-replacement-guarded.example.com" }
    spec = {
      group    = "crd-replacement-guarded.example.com"
      scope    = "Namespaced"
      names    = { kind = "Pool", plural = "pools" }
      versions = [{ name = "v1", served = true, storage = true, schema = { openAPIV3Schema = { type = "object" } } }]
    }
  }
}
