package check

import (
	"fmt"
	"strings"

	"github.com/morphcheck/morphcheck/internal/server/features"
)

// configureServer gives the server the settings of the cluster.
func (r *Run) configureServer() error {
	if len(r.options.FeatureGates) == 0 {
		return nil
	}
	gates, err := features.Parse(strings.Join(r.options.FeatureGates, ","))
	if err == nil {
		err = gates.Validate(r.minor())
	}
	if err != nil {
		return fmt.Errorf("--feature-gates: %w", err)
	}
	return nil
}

// minor returns 34 for Kubernetes 1.34.
func (r *Run) minor() int {
	namespace, _ := r.registry.Lookup("v1", "Namespace") // every release has it
	return namespace.Kind().Minor
}
