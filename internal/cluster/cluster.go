// Package cluster says what the API server knows that an object is sent to: its
// Kubernetes release, its CRDs, its Namespaces and policies, and what it holds already.
//
// Objects of different clusters never meet. Within one, two units may still define a CRD, a
// Namespace or a policy differently, as two environments in one repository do. Each resource then
// gets the definition that is nearest to it in the tree of folders, or all that are equally near.
package cluster

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/deploy"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/server"
	"github.com/morphcheck/morphcheck/internal/server/admission"
	"github.com/morphcheck/morphcheck/internal/server/features"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// Member is a unit in the cluster that it goes to.
type Member struct {
	*render.Unit
	// Cluster is empty for the one that all else shares. Site names the one of the config file whose settings it has, if any.
	Cluster, Site string
	// Deployer is nil if nothing in the repository deploys it.
	Deployer *deploy.Object
	// IsInScope is set if the check is asked about all its resources, and not just those that certain files go into.
	IsInScope bool
}

// A Search returns the members, anywhere in the repository, that mention all of some words.
type Search func(words ...string) []*Member

// Release is a Kubernetes release, with the schemas that flags give. It is safe for concurrent use.
type Release struct {
	Catalog  *load.Catalog
	Registry *kinds.Registry

	mutex sync.Mutex
	// A CRD is indexed once, however many clusters have it.
	byFile  map[string][]*kinds.Entry
	byValue map[*tree.Value]*kinds.Entry
}

// NewRelease returns the release of a catalog, which must not change any more.
func NewRelease(catalog *load.Catalog) *Release {
	return &Release{Catalog: catalog, Registry: catalog.Registry(), byFile: map[string][]*kinds.Entry{}, byValue: map[*tree.Value]*kinds.Entry{}}
}

// serves reports whether an API group is built in.
func (r *Release) serves(group string) bool {
	return group == "" || slices.ContainsFunc(r.Catalog.APIVersions(), func(api string) bool { return strings.HasPrefix(api, group+"/") })
}

// NewServer returns a server of the release, with feature gates in the syntax of its flag.
func (r *Release) NewServer(gates []string) (*server.Server, error) {
	s, err := new(server.Server), error(nil)
	if len(gates) > 0 {
		if s.Gates, err = features.Parse(strings.Join(gates, ",")); err == nil {
			err = s.Gates.Validate(r.Catalog.Minor())
		}
	}
	if err != nil {
		return nil, fmt.Errorf("--feature-gates: %w", err)
	}
	return s, nil
}

// Options are what a cluster is made of.
type Options struct {
	Name    string
	Release *Release
	Server  *server.Server
	// Search finds the members of every cluster.
	Search Search
	// Base may be nil.
	Base *Base
	// Admission is nil if none applies. Its Registry is the cluster's to set.
	Admission *admission.Options
	// Prepare makes an object of a member what the server would get, as far as that is known.
	Prepare func(*Member, *tree.Value) *tree.Value
}

// Cluster is one API server. It is safe for concurrent use.
type Cluster struct {
	Options
	// groups maps an API group to a func() *group.
	groups    sync.Map
	admission func() *policies
}

// New returns a cluster that has looked for nothing yet.
func New(options Options) *Cluster {
	c := &Cluster{Options: options}
	c.admission = sync.OnceValue(c.findPolicies)
	return c
}

// nearness is greatest for a member's own definitions.
func nearness(from, to *Member) int {
	const own = 1 << 30
	if from.Unit == to.Unit || from.File.Name == to.File.Name && from.Deployer.String() == to.Deployer.String() && from.Folder == to.Folder {
		return own
	}
	return workspace.Nearness(from.Folder, to.Folder)
}
