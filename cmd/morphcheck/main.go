// Command morphcheck checks Kubernetes manifests and Terraform code against
// CRDs and built-in kinds, offline.
package main

import (
	"io"
	"log"
	"os"

	"github.com/morphcheck/morphcheck/internal/cli"
	_ "github.com/morphcheck/morphcheck/internal/cli/gctuning" // for its effect
	"github.com/morphcheck/morphcheck/internal/render/chart"
)

func main() {
	chart.Isolate() // so that a template which never ends takes only a child process with it
	// Kustomize's library prints its own notices, with no place, once for each build.
	stderr := os.Stderr
	os.Stderr = nil
	log.SetOutput(io.Discard)
	os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, stderr))
}
