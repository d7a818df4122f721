module example.com/oldest

go 1.26.0

require (
	github.com/getkin/kin-openapi v0.133.0
	github.com/hashicorp/terraform-plugin-go v0.29.0
	k8s.io/apiextensions-apiserver v0.34.3
	k8s.io/apimachinery v0.34.3
	k8s.io/client-go v0.34.3
)
