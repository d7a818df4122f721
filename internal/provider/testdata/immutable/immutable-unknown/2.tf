resource "terraform_data" "tag" {
  input = "2"
}

resource "kubernetes_manifest" "this" {
  manifest = {
    apiVersion = "batch/v1"
    kind       = "Job"
    metadata   = { name = "immutable-unknown", namespace = "default" }
    spec       = { template = { spec = { restartPolicy = "Never", containers = [{ name = "main", image = "example.com/app:${terraform_data.tag.output}" }] } } }
  }
}
