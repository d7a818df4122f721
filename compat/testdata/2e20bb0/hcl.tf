resource "morph_manifest" "configmap_shop_settings" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata = {
      name      = "settings"
      namespace = "shop"
    }
    data = {
      mode = "slow"
      gone = "1"
    }
  }
}

resource "morph_manifest" "secret_shop_login" {
  manifest = {
    apiVersion = "v1"
    kind       = "Secret"
    metadata = {
      name      = "login"
      namespace = "shop"
    }
    stringData = {
      password = "a"
    }
  }
}

resource "morph_manifest" "serviceaccount_shop_old" {
  manifest = {
    apiVersion = "v1"
    kind       = "ServiceAccount"
    metadata = {
      name      = "old"
      namespace = "shop"
    }
  }
}
