package openapi_test

import (
	"fmt"
	"slices"

	"github.com/morphcheck/morphcheck/openapi"
)

// Load the release that a cluster runs if it is embedded, and else the newest.
func ExampleReleases() {
	release := "1.34"
	if !slices.Contains(openapi.Releases(), release) {
		release = ""
	}
	_, err := openapi.Load(openapi.Kubernetes(release))
	fmt.Println(release, err)
	// Output: 1.34 <nil>
}
