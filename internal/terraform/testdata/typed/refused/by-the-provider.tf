# A resource whose name starts with "fine" is a near one that must pass.
resource "kubernetes_deployment_v1" "fine_mode" {
  wait_for_rollout = false
  metadata {
    name = "fine-mode"
  }
  spec {
    selector {
      match_labels = { app = "a" }
    }
    template {
      metadata {
        labels = { app = "a" }
      }
      spec {
        container {
          name  = "a"
          image = "a"
        }
        volume {
          name = "a"
          secret {
            secret_name  = "a"
            default_mode = "0777"
          }
        }
      }
    }
  }
}

resource "kubernetes_deployment_v1" "mode_as_number" {
  wait_for_rollout = false
  metadata {
    name = "mode-as-number"
  }
  spec {
    selector {
      match_labels = { app = "a" }
    }
    template {
      metadata {
        labels = { app = "a" }
      }
      spec {
        container {
          name  = "a"
          image = "a"
        }
        volume {
          name = "a"
          secret {
            secret_name  = "a"
            default_mode = 0644
          }
        }
      }
    }
  }
}

resource "kubernetes_deployment_v1" "mode_too_large" {
  wait_for_rollout = false
  metadata {
    name = "mode-too-large"
  }
  spec {
    selector {
      match_labels = { app = "a" }
    }
    template {
      metadata {
        labels = { app = "a" }
      }
      spec {
        container {
          name  = "a"
          image = "a"
        }
        volume {
          name = "a"
          config_map {
            name         = "a"
            default_mode = "01777"
          }
        }
      }
    }
  }
}

resource "kubernetes_deployment_v1" "long_port_name" {
  wait_for_rollout = false
  metadata {
    name = "long-port-name"
  }
  spec {
    selector {
      match_labels = { app = "a" }
    }
    template {
      metadata {
        labels = { app = "a" }
      }
      spec {
        container {
          name  = "a"
          image = "a"
          port {
            name           = "a-name-of-16-let"
            container_port = 80
          }
        }
      }
    }
  }
}

resource "kubernetes_deployment_v1" "host_port" {
  wait_for_rollout = false
  metadata {
    name = "host-port"
  }
  spec {
    selector {
      match_labels = { app = "a" }
    }
    template {
      metadata {
        labels = { app = "a" }
      }
      spec {
        container {
          name  = "a"
          image = "a"
          port {
            host_port      = 0
            container_port = 80
          }
        }
      }
    }
  }
}

resource "kubernetes_deployment_v1" "period" {
  wait_for_rollout = false
  metadata {
    name = "period"
  }
  spec {
    selector {
      match_labels = { app = "a" }
    }
    template {
      metadata {
        labels = { app = "a" }
      }
      spec {
        container {
          name  = "a"
          image = "a"
          liveness_probe {
            period_seconds = 0
            exec {
              command = ["a"]
            }
          }
        }
      }
    }
  }
}

resource "kubernetes_deployment_v1" "user" {
  wait_for_rollout = false
  metadata {
    name = "user"
  }
  spec {
    selector {
      match_labels = { app = "a" }
    }
    template {
      metadata {
        labels = { app = "a" }
      }
      spec {
        container {
          name  = "a"
          image = "a"
          security_context {
            run_as_user = "root"
          }
        }
      }
    }
  }
}

resource "kubernetes_deployment_v1" "deadline" {
  wait_for_rollout = false
  metadata {
    name = "deadline"
  }
  spec {
    selector {
      match_labels = { app = "a" }
    }
    template {
      metadata {
        labels = { app = "a" }
      }
      spec {
        active_deadline_seconds = 0
        container {
          name  = "a"
          image = "a"
        }
      }
    }
  }
}

resource "kubernetes_deployment_v1" "typo" {
  wait_for_rollout = false
  metadata {
    name = "typo"
  }
  spec {
    selector {
      match_labels = { app = "a" }
    }
    template {
      metadata {
        labels = { app = "a" }
      }
      spec {
        container {
          name        = "a"
          image       = "a"
          working_dri = "/"
        }
      }
    }
  }
}

resource "kubernetes_cron_job_v1" "schedule" {
  metadata {
    name = "a"
  }
  spec {
    schedule = "61 * * * *"
    job_template {
      metadata {}
      spec {
        template {
          metadata {}
          spec {
            container {
              name  = "a"
              image = "a"
            }
          }
        }
      }
    }
  }
}

resource "kubernetes_config_map_v1" "binary" {
  metadata {
    name = "a"
  }
  binary_data = { a = "not base64!" }
}

resource "kubernetes_service_v1" "port" {
  metadata {
    name = "a"
  }
  spec {
    port {
      port = 0
    }
  }
}
