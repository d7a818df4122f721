package main

// What a Kubernetes provider imports before it adopts morphcheck.
import (
	_ "github.com/getkin/kin-openapi/openapi3"
	_ "github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	_ "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	_ "k8s.io/apimachinery/pkg/api/resource"
	_ "k8s.io/client-go/dynamic"
	_ "k8s.io/client-go/tools/clientcmd"
)
