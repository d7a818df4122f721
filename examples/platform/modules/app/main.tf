variable "name" {
  type = string
}

variable "namespace" {
  type = string
}

variable "memory" {
  type = string
}

resource "kubernetes_deployment_v1" "this" {
  metadata {
    name      = var.name
    namespace = var.namespace
  }
  spec {
    selector {
      match_labels = { app = var.name }
    }
    template {
      metadata {
        labels = { app = var.name }
      }
      spec {
        container {
          name  = var.name
          image = "registry.example.com/${var.name}:1.0.0"
          resources {
            limits = { memory = var.memory }
          }
        }
      }
    }
  }
}
