resource "kubernetes_namespace_v1" "shop" {
  metadata {
    name        = "shop"
    labels      = { tier = 1, gone = null }
    annotations = { note = true }
  }
}

locals {
  namespace = kubernetes_namespace_v1.shop.id
  labels    = { app = "web" }
}

resource "kubernetes_deployment_v1" "web" {
  wait_for_rollout = false
  metadata {
    name      = "web"
    namespace = local.namespace
  }
  spec {
    replicas          = 0
    min_ready_seconds = "5"
    selector {
      match_labels = local.labels
      match_expressions {
        key      = "app"
        operator = "In"
        values   = ["web", "api", "db", "web"]
      }
    }
    strategy {
      rolling_update {
        max_surge = 2
      }
    }
    template {
      metadata {
        labels = local.labels
      }
      spec {
        host_ipc                         = true
        termination_grace_period_seconds = 0
        priority_class_name              = ""
        node_selector                    = { disk = "ssd" }
        image_pull_secrets {
          name = "pull"
        }
        host_aliases {
          ip        = "10.0.0.1"
          hostnames = ["db"]
        }
        dns_config {
          searches = ["example.com"]
          option {
            name = "edns0"
          }
        }
        os {
          name = "linux"
        }
        readiness_gate {
          condition_type = "example.com/ready"
        }
        security_context {
          fs_group            = 0
          supplemental_groups = [3000, 10, 200, 4]
          seccomp_profile {}
          sysctl {
            name  = "net.ipv4.tcp_syncookies"
            value = 1
          }
        }
        toleration {
          key                = "spot"
          value              = true
          effect             = "NoExecute"
          toleration_seconds = 0
        }
        topology_spread_constraint {
          topology_key     = "zone"
          match_label_keys = ["a", "b", "c", "d"]
          label_selector {
            match_labels = local.labels
          }
        }
        affinity {
          node_affinity {
            required_during_scheduling_ignored_during_execution {
              node_selector_term {
                match_expressions {
                  key      = "zone"
                  operator = "In"
                  values   = ["a", "b", "c"]
                }
              }
            }
          }
          pod_anti_affinity {
            preferred_during_scheduling_ignored_during_execution {
              weight = 1
              pod_affinity_term {
                topology_key = "zone"
                namespaces   = ["x", "y", "z"]
                label_selector {}
              }
            }
          }
        }
        init_container {
          name           = "sidecar"
          image          = "sidecar:1"
          restart_policy = "Always"
          security_context {}
        }
        container {
          name  = "main"
          image = "web:1"
          args  = ["--port", 80, ""]
          dynamic "port" {
            for_each = { http = 80, admin = 9000 }
            iterator = each
            content {
              name           = each.key
              container_port = each.value
            }
          }
          env {
            name  = "EMPTY"
            value = ""
          }
          env {
            name = "CPU"
            value_from {
              resource_field_ref {

                resource = "limits.cpu"
              }
            }
          }
          env {
            name = "NAME"
            value_from {
              field_ref {
                field_path = "metadata.name"
              }
            }
          }
          env {
            name = "KEY"
            value_from {
              secret_key_ref {
                name = "login"
                key  = "password"
              }
            }
          }
          env {
            name = "MODE"
            value_from {
              config_map_key_ref {
                name = "settings"
                key  = "mode"
              }
            }
          }
          env_from {
            config_map_ref {
              name = kubernetes_config_map.settings.metadata[0].name
            }
          }
          env_from {
            prefix = "S_"
            secret_ref {
              name     = "login"
              optional = true
            }
          }
          resources {
            limits   = { cpu = 0.5, memory = "1024Mi" }
            requests = { cpu = 0 }
          }
          liveness_probe {
            http_get {
              port = 80
              http_header {
                name  = "X-Probe"
                value = 1
              }
            }
          }
          readiness_probe {
            tcp_socket {
              port = "http"
            }
          }
          startup_probe {
            initial_delay_seconds = 0
            grpc {
              port = "9000"
            }
          }
          lifecycle {
            pre_stop {
              exec {
                command = ["sleep", 5]
              }
            }
          }
          security_context {
            run_as_user = 0
            capabilities {
              drop = ["ALL"]
            }
            seccomp_profile {
              type              = "RuntimeDefault"
              localhost_profile = "unused"
            }
          }
          volume_mount {
            name       = "login"
            mount_path = "/login"
            read_only  = "true"
          }
        }
        volume {
          name = "login"
          secret {
            secret_name  = "login"
            default_mode = "0400"
            items {
              key  = "password"
              path = "p"
              mode = "0440"
            }
          }
        }
        volume {
          name = "settings"
          config_map {
            name = "settings"
          }
        }
        volume {
          name = "scratch"
          empty_dir {
            size_limit = "1Gi"
          }
        }
        volume {
          name = "host"
          host_path {
            path = "/var/log"
          }
        }
        volume {
          name = "dropped"
          local {
            path = "/mnt"
          }
        }
        volume {
          name = "claim"
          persistent_volume_claim {
            claim_name = "data"
          }
        }
        volume {
          name = "csi"
          csi {
            driver            = "csi.example.com"
            volume_attributes = { a = 1 }
          }
        }
        volume {
          name = "labels"
          downward_api {
            items {
              path = "labels"
              field_ref {
                field_path = "metadata.labels"
              }
            }
          }
        }
        volume {
          name = "all"
          projected {
            sources {
              service_account_token {
                path = "token"
              }
              config_map {
                name = "a"
              }
              config_map {
                name = "b"
              }
              secret {
                name = "c"
              }
            }
          }
        }
        volume {
          name = "own"
          ephemeral {
            volume_claim_template {
              spec {
                access_modes = ["ReadWriteOnce"]
                resources {
                  requests = { storage = "1Gi" }
                }
              }
            }
          }
        }
      }
    }
  }
}

resource "kubernetes_stateful_set" "db" {
  wait_for_rollout = false
  metadata {
    name = "db"
  }
  spec {
    service_name = "db"
    selector {
      match_labels = local.labels
    }
    update_strategy {
      rolling_update {
        partition = 1
      }
    }
    template {
      metadata {
        labels = local.labels
      }
      spec {
        security_context {}
        container {
          name  = "db"
          image = "db:1"
        }
      }
    }
    volume_claim_template {
      metadata {
        name = "data"
      }
      spec {
        access_modes       = ["ReadWriteOnce"]
        storage_class_name = ""
        resources {
          requests = { storage = "1Gi" }
        }
      }
    }
  }
}

resource "kubernetes_daemonset" "agent" {
  wait_for_rollout = false
  metadata {
    name = "agent"
  }
  spec {
    selector {
      match_labels = local.labels
    }
    strategy {
      type = "OnDelete"
    }
    template {
      metadata {
        labels = local.labels
      }
      spec {
        automount_service_account_token = false
        container {
          name  = "agent"
          image = "agent:1"
        }
      }
    }
  }
}

resource "kubernetes_job_v1" "shards" {
  wait_for_completion = false
  metadata {
    name = "shards"
  }
  spec {
    completion_mode            = "Indexed"
    parallelism                = 2
    ttl_seconds_after_finished = 0
    pod_failure_policy {
      rule {
        action = "Ignore"
        on_pod_condition {
          type   = "DisruptionTarget"
          status = "False"
        }
      }
      rule {
        action = "FailJob"
        on_exit_codes {
          container_name = "shard"
          operator       = "In"
          values         = [1, 2]
        }
      }
    }
    template {
      metadata {}
      spec {
        container {
          name  = "shard"
          image = "shard:1"
        }
      }
    }
  }
}

resource "kubernetes_cron_job_v1" "sweep" {
  metadata {
    name = "sweep"
  }
  spec {
    schedule                  = "@daily"
    timezone                  = "Etc/UTC"
    starting_deadline_seconds = 0
    failed_jobs_history_limit = 0
    job_template {
      metadata {}
      spec {
        backoff_limit           = 0
        backoff_limit_per_index = 3
        template {
          metadata {}
          spec {
            container {
              name  = "sweep"
              image = "sweep:1"
            }
          }
        }
      }
    }
  }
}

resource "kubernetes_replication_controller_v1" "old" {
  metadata {
    name = "old"
  }
  spec {
    replicas = 0
    selector = local.labels
    template {
      metadata {
        labels = local.labels
      }
      spec {
        container {
          name  = "old"
          image = "old:1"
        }
      }
    }
  }
}

resource "kubernetes_pod_v1" "debug" {
  target_state = ["Pending"]
  metadata {
    name = "debug"
  }
  spec {
    container {
      name  = "shell"
      image = "shell"
      stdin = true
      tty   = false
    }
  }
}

resource "kubernetes_horizontal_pod_autoscaler" "web" {
  metadata {
    name = "v1"
  }
  spec {
    max_replicas                      = 3
    target_cpu_utilization_percentage = 50
    scale_target_ref {
      api_version = "apps/v1"
      kind        = "Deployment"
      name        = "web"
    }
  }
}

resource "kubernetes_horizontal_pod_autoscaler_v2" "web" {
  metadata {
    name = "v2"
  }
  spec {
    max_replicas = 3
    scale_target_ref {
      api_version = "apps/v1"
      kind        = "Deployment"
      name        = "web"
    }
    metric {
      type = "Pods"
      pods {
        metric {
          name = "requests"
        }
        target {
          type                = "AverageValue"
          average_value       = 10
          average_utilization = 5
        }
      }
    }
    behavior {
      scale_down {
        select_policy = "Min"
        policy {
          type           = "Pods"
          value          = 1
          period_seconds = 60
        }
      }
    }
  }
}

resource "kubernetes_pod_disruption_budget_v1" "web" {
  metadata {
    name = "web"
  }
  spec {
    max_unavailable = 0
    selector {
      match_labels = local.labels
    }
  }
}
