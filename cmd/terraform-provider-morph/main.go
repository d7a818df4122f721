// Terraform-provider-morph is the Terraform and OpenTofu provider for Kubernetes
// manifests. Terraform starts it; by hand it takes only --version.
package main

import (
	"flag"
	"fmt"
	"os"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	_ "github.com/morphcheck/morphcheck/internal/cli/gctuning" // for its effect
	"github.com/morphcheck/morphcheck/internal/provider"
	"github.com/morphcheck/morphcheck/internal/version"
)

func main() {
	showVersion := flag.Bool("version", false, "print the version and exit")
	flag.Parse()
	if *showVersion {
		fmt.Println("terraform-provider-morph", version.String())
		return
	}
	if os.Getenv("TF_LOG")+os.Getenv("TF_LOG_PROVIDER")+os.Getenv("TF_LOG_SDK") == "" {
		_ = os.Setenv("TF_LOG_SDK", "off") // or every call is traced, for Terraform to parse and throw away
	}
	if err := tf6server.Serve("registry.terraform.io/morphcheck/morph", provider.New); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
