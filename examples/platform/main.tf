provider "kubernetes" {
  config_path = "~/.kube/config"
}

provider "helm" {
  kubernetes = { config_path = "~/.kube/config" }
}

variable "memory" {
  type = string
}

variable "greeter_port" {
  type = number
}

resource "kubernetes_namespace_v1" "shop" {
  metadata {
    name   = "shop"
    labels = { "pod-security.kubernetes.io/enforce" = "baseline" }
  }
}

module "catalogue" {
  source    = "./modules/app"
  name      = "catalogue"
  namespace = kubernetes_namespace_v1.shop.metadata[0].name
  memory    = var.memory
}

resource "helm_release" "greeter" {
  name      = "greeter"
  namespace = kubernetes_namespace_v1.shop.metadata[0].name
  chart     = "${path.module}/charts/greeter"
  set       = [{ name = "port", value = var.greeter_port }]
}
