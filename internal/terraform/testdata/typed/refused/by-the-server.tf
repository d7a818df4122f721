# A resource whose name starts with "fine" is a near one that must pass.
resource "kubernetes_deployment_v1" "fine" {
  wait_for_rollout = false
  metadata {
    name = "fine"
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
      }
    }
  }
}

resource "kubernetes_deployment_v1" "recreate" {
  wait_for_rollout = false
  metadata {
    name = "recreate"
  }
  spec {
    selector {
      match_labels = { app = "a" }
    }
    strategy {
      type = "Recreate"
      rolling_update {}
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
      }
    }
  }
}

resource "kubernetes_deployment_v1" "never" {
  wait_for_rollout = false
  metadata {
    name = "never"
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
        restart_policy = "Never"
        container {
          name  = "a"
          image = "a"
        }
      }
    }
  }
}

resource "kubernetes_deployment_v1" "escalation" {
  wait_for_rollout = false
  metadata {
    name = "escalation"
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
            privileged                 = true
            allow_privilege_escalation = false
          }
        }
      }
    }
  }
}

resource "kubernetes_deployment_v1" "fine_privileged" {
  wait_for_rollout = false
  metadata {
    name = "fine-privileged"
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
            privileged = true
          }
        }
      }
    }
  }
}

resource "kubernetes_deployment_v1" "windows" {
  wait_for_rollout = false
  metadata {
    name = "windows"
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
        security_context {
          windows_options {
            run_as_username = "ada"
          }
        }
        container {
          name  = "a"
          image = "a"
        }
      }
    }
  }
}

resource "kubernetes_deployment_v1" "toleration" {
  wait_for_rollout = false
  metadata {
    name = "toleration"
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
        toleration {
          effect = "NoSchedule"
        }
        container {
          name  = "a"
          image = "a"
        }
      }
    }
  }
}

resource "kubernetes_deployment_v1" "empty_probe" {
  wait_for_rollout = false
  metadata {
    name = "empty-probe"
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
          liveness_probe {}
        }
      }
    }
  }
}

resource "kubernetes_deployment_v1" "two_values" {
  wait_for_rollout = false
  metadata {
    name = "two-values"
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
          env {
            name  = "A"
            value = "a"
            value_from {
              field_ref {
                field_path = "metadata.name"
              }
            }
          }
        }
      }
    }
  }
}

resource "kubernetes_deployment_v1" "fine_empty_value" {
  wait_for_rollout = false
  metadata {
    name = "fine-empty-value"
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
          env {
            name  = "A"
            value = ""
            value_from {
              field_ref {
                field_path = "metadata.name"
              }
            }
          }
        }
      }
    }
  }
}

resource "kubernetes_deployment_v1" "quantity" {
  wait_for_rollout = false
  metadata {
    name = "quantity"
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
          resources {
            limits = { memory = "1GB" }
          }
        }
      }
    }
  }
}

resource "kubernetes_deployment_v1" "fine_localhost" {
  wait_for_rollout = false
  metadata {
    name = "localhost"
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
            seccomp_profile {
              type = "Localhost"
            }
          }
        }
      }
    }
  }
}

resource "kubernetes_service_v1" "unnamed" {
  metadata {
    name = "unnamed"
  }
  spec {
    port {
      port = 80
    }
    port {
      port = 81
    }
  }
}

resource "kubernetes_service_v1" "node_port" {
  metadata {
    name = "node-port"
  }
  spec {
    port {
      port      = 80
      node_port = 30080
    }
  }
}

resource "kubernetes_service_v1" "fine_class" {
  metadata {
    name = "class"
  }
  spec {
    load_balancer_class = "a"
    port {
      port      = 80
      node_port = 0
    }
  }
}

resource "kubernetes_secret_v1" "tls" {
  metadata {
    name = "tls"
  }
  type = "kubernetes.io/tls"
  data = { "tls.crt" = "a" }
}

resource "kubernetes_secret_v1" "docker" {
  metadata {
    name = "docker"
  }
  type = "kubernetes.io/dockerconfigjson"
  data = { ".dockerconfigjson" = base64encode("{}") }
}

resource "kubernetes_secret_v1" "fine_docker" {
  metadata {
    name = "fine"
  }
  type = "kubernetes.io/dockerconfigjson"
  data = { ".dockerconfigjson" = "{}" }
}

resource "kubernetes_config_map_v1" "nameless" {
  metadata {}
}

resource "kubernetes_config_map_v1" "fine_generated" {
  metadata {
    generate_name = "a-"
  }
}

resource "kubernetes_namespace_v1" "dots" {
  metadata {
    name = "a.b"
  }
}

resource "kubernetes_pod_disruption_budget_v1" "both" {
  metadata {
    name = "both"
  }
  spec {
    min_available   = 1
    max_unavailable = 0
    selector {}
  }
}

resource "kubernetes_horizontal_pod_autoscaler_v2" "no_choice" {
  metadata {
    name = "a"
  }
  spec {
    max_replicas = 2
    scale_target_ref {
      api_version = "apps/v1"
      kind        = "Deployment"
      name        = "a"
    }
    behavior {
      scale_up {
        policy {
          type           = "Pods"
          value          = 1
          period_seconds = 15
        }
      }
    }
  }
}

resource "kubernetes_horizontal_pod_autoscaler_v2" "wrong_target" {
  metadata {
    name = "b"
  }
  spec {
    max_replicas = 2
    scale_target_ref {
      api_version = "apps/v1"
      kind        = "Deployment"
      name        = "a"
    }
    metric {
      type = "Resource"

      resource {
        name = "cpu"
        target {
          type          = "Utilization"
          average_value = 1
        }
      }
    }
  }
}

resource "kubernetes_horizontal_pod_autoscaler" "removed" {
  metadata {
    name = "c"
  }
  spec {
    max_replicas = 2
    scale_target_ref {
      kind = "Deployment"
      name = "a"
    }
    metric {
      type = "Resource"

      resource {
        name = "cpu"
        target {
          type                = "Utilization"
          average_utilization = 1
        }
      }
    }
  }
}

resource "kubernetes_ingress" "removed" {
  metadata {
    name = "a"
  }
  spec {
    backend {
      service_name = "a"
      service_port = 80
    }
  }
}

resource "kubernetes_pod_disruption_budget" "removed" {
  metadata {
    name = "a"
  }
  spec {
    min_available = 1
    selector {}
  }
}

resource "kubernetes_csi_driver" "removed" {
  metadata {
    name = "a"
  }
  spec {
    attach_required = true
  }
}

resource "kubernetes_role_binding_v1" "group" {
  metadata {
    name = "a"
  }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "Role"
    name      = "a"
  }
  subject {
    kind      = "ServiceAccount"
    name      = "a"
    api_group = "rbac.authorization.k8s.io"
  }
}

resource "kubernetes_persistent_volume_claim_v1" "empty" {
  wait_until_bound = false
  metadata {
    name = "a"
  }
  spec {
    access_modes = ["ReadWriteOnce"]
    resources {
      requests = { storage = 0 }
    }
  }
}

resource "kubernetes_job_v1" "always" {
  wait_for_completion = false
  metadata {
    name = "a"
  }
  spec {
    template {
      metadata {}
      spec {
        restart_policy = "Always"
        container {
          name  = "a"
          image = "a"
        }
      }
    }
  }
}

resource "kubernetes_labels" "fine" {
  api_version = "v1"
  kind        = "Namespace"
  metadata {
    name = "default"
  }
  labels = { team = "a" }
}

resource "kubernetes_labels" "spaces" {
  api_version = "v1"
  kind        = "Namespace"
  metadata {
    name = "kube-public"
  }
  labels = { team = "a b" }
}

resource "kubernetes_env" "fine" {
  api_version = "apps/v1"
  kind        = "Deployment"
  container   = "a"
  metadata {
    name = kubernetes_deployment_v1.fine.metadata[0].name
  }
  env {
    name  = "A"
    value = "a"
  }
}

resource "kubernetes_annotations" "fine" {
  api_version = "apps/v1"
  kind        = "Deployment"
  metadata {
    name = kubernetes_deployment_v1.fine_privileged.metadata[0].name
  }
  template_annotations = { a = "b" }
}
