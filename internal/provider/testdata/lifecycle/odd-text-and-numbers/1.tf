resource "kubernetes_manifest" "this" {
  manifest = {
    apiVersion = "odd-text-and-numbers.example.com/v1"
    kind       = "Crate"
    metadata   = { name = "odd-text-and-numbers", namespace = "default" }
    spec = {
      at    = "2030-01-01T01:00:00+01:00"
      most  = 9223372036854775807
      third = 1 / 3
      extra = {
        text         = "a\u007fb\u0085c\u2028d\U0001F600<&>"
        "cafe\u0301" = "e\u0301"
        yes          = "no"
        tiny         = 1e-9
        huge         = 1e30
        beyond       = 18446744073709551617
        none         = []
        blank        = {}
      }
    }
  }
}

output "third" {
  value = nonsensitive(kubernetes_manifest.this.object.spec.third)
}
