package validate

import (
	"fmt"

	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/server/features"
)

// Options describe the cluster, and how manifests reach it. The zero Options are those of New.
type Options struct {
	// FeatureGates is the value of the API server's flag, such as "ImageVolume=true". If the
	// release of a resource's schema cannot have a setting, that is an error of the resource.
	FeatureGates string
	// Apply is "server" or "client", for kubectl's two ways to apply. What only that way
	// refuses is then an error, and no warning. It has no bearing on a Terraform value.
	Apply string
}

// NewWith returns a Validator with options. It fails if one is not valid.
func NewWith(options Options) (*Validator, error) {
	v := New()
	switch options.Apply {
	case "":
	case "server":
		v.kubectl = client.KubectlServerSide
	case "client":
		v.kubectl = client.KubectlClientSide
	default:
		return nil, fmt.Errorf("cannot apply by %q: choose server or client", options.Apply)
	}
	var err error
	if v.server.Gates, err = features.Parse(options.FeatureGates); err != nil {
		return nil, err
	}
	return v, nil
}
