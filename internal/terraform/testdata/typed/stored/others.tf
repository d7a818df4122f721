resource "kubernetes_config_map" "settings" {
  metadata {
    name      = "settings"
    namespace = kubernetes_namespace_v1.shop.metadata[0].name
  }
  data        = { size = 20, empty = "" }
  binary_data = { logo = base64encode("logo") }
}

resource "kubernetes_secret_v1" "login" {
  metadata {
    name = "login"
  }
  immutable   = false
  data        = { password = "not base64!" }
  binary_data = { key = base64encode("key") }
}

resource "kubernetes_secret_v1" "once" {
  metadata {
    name = "once"
  }
  data_wo_revision = 1
  data_wo          = { token = "t" }
}

resource "kubernetes_service_account_v1" "web" {
  metadata {
    name = "web"
  }
  image_pull_secret {
    name = "pull"
  }
}

resource "kubernetes_service_v1" "web" {
  metadata {
    name = "web"
  }
  spec {
    selector                          = kubernetes_deployment_v1.web.spec[0].selector[0].match_labels
    allocate_load_balancer_node_ports = true
    external_ips                      = ["192.0.2.1", "192.0.2.2", "192.0.2.3"]
    port {
      name = "http"
      port = 80
    }
    port {
      name        = "admin"
      port        = "81"
      target_port = "9000"
    }
  }
}

resource "kubernetes_service" "outside" {
  wait_for_load_balancer = false
  metadata {
    name = "outside"
  }
  spec {
    type                              = "LoadBalancer"
    allocate_load_balancer_node_ports = false
    session_affinity                  = "ClientIP"
    load_balancer_source_ranges       = ["10.0.0.0/8", "192.0.2.0/24", "172.16.0.0/12"]
    port {
      port     = 53
      protocol = "UDP"
    }
  }
}

resource "kubernetes_endpoints_v1" "db" {
  metadata {
    name = "db"
  }
  subset {
    address {
      ip = "10.0.0.4"
    }
    not_ready_address {
      ip = "10.0.0.5"
    }
    port {
      port = 5432
    }
  }
}

resource "kubernetes_endpoint_slice_v1" "db" {
  metadata {
    name = "db"
  }
  address_type = "IPv4"
  endpoint {
    addresses = ["10.0.0.4"]
    condition {
      ready = true
    }
    target_ref {
      name = "db"
    }
  }
  port {
    name         = "db"
    port         = 5432
    app_protocol = "postgres"
    protocol     = "UDP"
  }
}

resource "kubernetes_ingress_v1" "site" {
  metadata {
    name = "site"
  }
  spec {
    tls {
      hosts = ["example.com"]
    }
    default_backend {

      resource {
        api_group = "example.com"
        kind      = "Bucket"
        name      = "files"
      }
    }
    rule {
      host = "example.com"
      http {
        path {
          backend {
            service {
              name = "web"
              port {
                name = "http"
              }
            }
          }
        }
      }
    }
    rule {
      host = "www.example.com"
    }
  }
}

resource "kubernetes_ingress_class_v1" "edge" {
  metadata {
    name = "edge"
  }
  spec {
    controller = "example.com/edge"
    parameters {
      kind = "ConfigMap"
      name = "edge"
    }
  }
}

resource "kubernetes_network_policy_v1" "web" {
  metadata {
    name = "web"
  }
  spec {
    policy_types = ["Ingress", "Egress"]
    pod_selector {}
    egress {}
    ingress {
      ports {
        port     = 80
        end_port = 90
      }
      ports {
        port = "http"
      }
      from {
        namespace_selector {}
      }
      from {
        ip_block {
          cidr = "10.0.0.0/8"
        }
      }
    }
  }
}

resource "kubernetes_persistent_volume_claim_v1" "data" {
  wait_until_bound = false
  metadata {
    name = "data"
  }
  spec {
    access_modes = ["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany"]
    resources {
      requests = { storage = "1Gi" }
    }
  }
}

resource "kubernetes_storage_class_v1" "fast" {
  metadata {
    name = "fast"
  }
  storage_provisioner = "csi.example.com"
  mount_options       = ["a", "b", "c"]
  allowed_topologies {
    match_label_expressions {
      key    = "zone"
      values = ["a", "b", "c"]
    }
  }
}

resource "kubernetes_csi_driver_v1" "fast" {
  metadata {
    name = "csi.example.com"
  }
  spec {
    attach_required = false
  }
}

resource "kubernetes_limit_range_v1" "limits" {
  metadata {
    name      = "limits"
    namespace = local.namespace
  }
  spec {
    limit {
      type                    = "Container"
      default                 = { cpu = 1 }
      max_limit_request_ratio = { cpu = 4 }
    }
  }
}

resource "kubernetes_priority_class_v1" "low" {
  metadata {
    name = "low"
  }
  value = 0
}

resource "kubernetes_runtime_class_v1" "sandbox" {
  metadata {
    name = "sandbox"
  }
  handler = "runsc"
}

resource "kubernetes_role_v1" "reader" {
  metadata {
    name = "reader"
  }
  rule {
    api_groups = [""]
    resources  = ["pods", "secrets", "services"]
    verbs      = ["get", "list", "watch"]
  }
}

resource "kubernetes_cluster_role_v1" "reader" {
  metadata {
    name = "shop:reader"
  }
  rule {
    non_resource_urls = ["/metrics"]
    verbs             = ["post", "get", "put"]
  }
}

resource "kubernetes_role_binding_v1" "reader" {
  metadata {
    name = "reader"
  }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "Role"
    name      = kubernetes_role_v1.reader.metadata[0].name
  }
  subject {
    kind = "User"
    name = "ada"
  }
}

resource "kubernetes_cluster_role_binding" "reader" {
  metadata {
    name = "shop:reader"
  }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "ClusterRole"
    name      = kubernetes_cluster_role_v1.reader.id
  }
  subject {
    kind      = "ServiceAccount"
    name      = "web"
    namespace = kubernetes_service_account_v1.web.metadata[0].namespace
  }
}

resource "kubernetes_validating_webhook_configuration_v1" "guard" {
  metadata {
    name = "guard"
  }
  webhook {
    name                      = "guard.example.com"
    admission_review_versions = ["v1"]
    side_effects              = "None"
    client_config {
      ca_bundle = "plain text"
      service {
        name      = "guard"
        namespace = "shop"
      }
    }
    rule {
      api_groups   = ["example.com"]
      api_versions = ["v1"]
      operations   = ["CREATE"]
      resources    = ["widgets"]
    }
  }
}

resource "kubernetes_mutating_webhook_configuration" "fill" {
  metadata {
    name = "fill"
  }
  webhook {
    name                      = "fill.example.com"
    admission_review_versions = ["v1"]
    side_effects              = "None"
    client_config {
      service {
        name      = "fill"
        namespace = "shop"
        path      = "/fill"
      }
    }
  }
}

resource "kubernetes_validating_admission_policy_v1" "small" {
  metadata = { name = "small" }
  spec     = { failure_policy = "Fail", audit_annotations = [{ key = "size", value_expression = "'small'" }], validations = [{ expression = "true", message = "too large" }], match_constraints = { object_selector = { label_selector = { match_labels = { a = "b" } } }, resource_rules = [{ api_groups = ["example.com"], api_versions = ["v1"], operations = ["CREATE"], resources = ["widgets"] }] } }
}

# The provider stores these, and then waits for a controller that the test's cluster lacks.
resource "kubernetes_persistent_volume_v1" "disk" {
  timeouts {
    create = "1s"
  }
  metadata {
    name = "disk"
  }
  spec {
    capacity     = { storage = "1Gi" }
    access_modes = ["ReadWriteOnce"]
    claim_ref {
      name = "other"
    }
    persistent_volume_source {
      rbd {
        ceph_monitors = ["a", "b", "c"]
        rbd_image     = "disk"
        rados_user    = "ada"
      }
    }
  }
}

resource "kubernetes_resource_quota_v1" "quota" {
  timeouts {
    create = "1s"
  }
  metadata {
    name      = "quota"
    namespace = local.namespace
  }
  spec {
    hard = { pods = 10 }
    scope_selector {
      match_expression {
        scope_name = "PriorityClass"
        operator   = "In"
        values     = ["a", "b", "c"]
      }
    }
  }
}
