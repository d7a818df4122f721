variable "password" {
  default   = "tiger-lily"
  sensitive = true
}

resource "kubernetes_secret_v1" "login" {
  metadata {
    name = "from-typed"
  }
  data = {
    password = var.password
  }
}

resource "kubernetes_persistent_volume_claim_v1" "data" {
  metadata {
    name = "from-typed"
  }
  spec {
    access_modes       = ["ReadWriteOnce"]
    storage_class_name = "slow"
    resources {
      requests = {
        storage = "1Gi"
      }
    }
  }
  wait_until_bound = false
}

resource "kubernetes_deployment_v1" "web" {
  metadata {
    name   = "from-typed"
    labels = { tier = "web" }
  }
  spec {
    replicas = 2
    selector {
      match_labels = { app = "web" }
    }
    template {
      metadata {
        labels = { app = "web" }
      }
      spec {
        container {
          name  = "app"
          image = "example.com/app:1"
          port {
            container_port = 8080
          }
          env {
            name = "PASSWORD"
            value_from {
              secret_key_ref {
                name = "from-typed"
                key  = "password"
              }
            }
          }
          resources {
            limits = { cpu = "0.5" }
          }
          liveness_probe {
            http_get {
              path = "/"
              port = 8080
            }
          }
          volume_mount {
            name       = "data"
            mount_path = "/data"
          }
        }
        volume {
          name = "data"
          persistent_volume_claim {
            claim_name = "from-typed"
          }
        }
      }
    }
  }
  wait_for_rollout = false
}

resource "kubernetes_service_v1" "web" {
  metadata {
    name = "from-typed"
  }
  spec {
    type     = "NodePort"
    selector = { app = "web" }
    port {
      port        = 80
      target_port = 8080
    }
  }
}
