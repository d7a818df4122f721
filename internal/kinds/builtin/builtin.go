// Package builtin holds the schemas and discovery facts of the kinds that
// each supported Kubernetes release has built in.
//
// Definitions carry the API server's names and use a CRD's vocabulary, with
// these additions: "$ref" holds a bare definition name; "x-pointer" marks a
// property whose zero value the server tells from an absent one; and the
// formats "quantity" and "date-time-micro" mark Quantity and MicroTime.
package builtin

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:generate go run ./generate data

//go:embed data/*.gz
var files embed.FS

// Definitions with this prefix have a section of their own.
const metaPrefix = "io.k8s.apimachinery.pkg.apis.meta.v1."

// Resource is a kind that a kube-apiserver serves by default.
type Resource struct {
	APIVersion, Kind, Plural      string
	ShortNames                    []string
	Namespaced, StatusSubresource bool
	// Definition names the kind's schema, for [Release.Definition].
	Definition string
	// DeprecatedIn and RemovedIn are releases such as "1.33", or empty. They
	// are set once the kind is deprecated, so RemovedIn lies in the future.
	DeprecatedIn, RemovedIn string
	// Replacement is, for example, "discovery.k8s.io/v1 EndpointSlice", or empty.
	Replacement string
}

// Unserved is a built-in kind that a release does not serve by default. With
// neither RemovedIn nor IntroducedIn, it is an alpha or beta API that is off.
type Unserved struct {
	APIVersion, Kind string
	// RemovedIn is set if this release or an earlier one removed the API.
	RemovedIn string
	// IntroducedIn is set if only a later embedded release serves the API.
	IntroducedIn string
	// Replacement is an API that this release does serve, or empty.
	Replacement string
}

// Release is the built-in kinds of one Kubernetes release. It inflates each
// part once, on first use, and is safe for concurrent use.
type Release struct {
	minor       int
	meta, other func() section
	resources   func() []Resource
	unserved    func() []Unserved
}

// Releases returns the embedded releases, such as "1.34", oldest first.
func Releases() []string {
	entries, _ := fs.ReadDir(files, "data") // The compiler has checked that the folder is there.
	releases := make([]string, len(entries))
	for i, entry := range entries {
		releases[i] = strings.TrimSuffix(entry.Name(), ".gz")
	}
	return releases
}

// Open returns one of [Releases]. It inflates nothing.
func Open(release string) (*Release, error) {
	data, readErr := files.ReadFile("data/" + release + ".gz")
	minor, parseErr := strconv.Atoi(strings.TrimPrefix(release, "1."))
	if readErr != nil || parseErr != nil {
		return nil, fmt.Errorf("no built-in kinds for Kubernetes %q; choose one of %s", release, strings.Join(Releases(), ", "))
	}
	meta := sync.OnceValue(func() section { return inflate(data) })
	kinds := sync.OnceValue(func() section { return inflate(meta().following) })
	return &Release{
		minor:     minor,
		meta:      meta,
		other:     sync.OnceValue(func() section { return inflate(kinds().following) }),
		resources: sync.OnceValue(func() []Resource { return decode[Resource](kinds(), "resources") }),
		unserved:  sync.OnceValue(func() []Unserved { return decode[Unserved](kinds(), "unserved") }),
	}, nil
}

// Minor returns 34 for release 1.34.
func (r *Release) Minor() int { return r.minor }

// Definition returns a copy of the schema with a name such as
// "io.k8s.api.apps.v1.Deployment", as compact JSON.
func (r *Release) Definition(name string) ([]byte, bool) {
	holder := r.other
	if strings.HasPrefix(name, metaPrefix) {
		holder = r.meta
	}
	schema, ok := holder().entries[name]
	return slices.Clone(schema), ok
}

// Resources returns the kinds that a kube-apiserver of this release serves by
// default, sorted by API version and kind. Lists and kinds that exist only as
// a subresource are left out.
func (r *Release) Resources() []Resource {
	resources := slices.Clone(r.resources())
	for i := range resources {
		resources[i].ShortNames = slices.Clone(resources[i].ShortNames)
	}
	return resources
}

// Unserved returns the built-in kinds of any release that this one does not
// serve by default, sorted by API version and kind.
func (r *Release) Unserved() []Unserved { return slices.Clone(r.unserved()) }
