resource "morph_manifest" "this" {
  manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "second-address-warned", namespace = "default" }, data = { a = "1" } }
}

import {
  to = morph_manifest.other
  id = "apiVersion=v1,kind=ConfigMap,namespace=default,name=second-address-warned"
}

resource "morph_manifest" "other" {
  manifest   = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "second-address-warned", namespace = "default" }, data = { b = "2" } }
  on_destroy = "keep"
}
