resource "morph_patch" "this" {
  manifest = {
    apiVersion = "v1"
    kind       = "Service"
    metadata   = { name = "refusal-hides-sensitive", namespace = "default" }
    spec       = { sessionAffinity = sensitive("tiger-lily") }
  }
  field_manager {
    force_conflicts = true
  }
}
