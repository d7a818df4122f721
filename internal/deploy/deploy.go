// Package deploy finds out which units go to which cluster.
//
// A deployer is an object that makes a program send more objects: a Flux Kustomization
// or HelmRelease, an Argo CD Application or ApplicationSet. [NewRepository] finds them in
// a repository's files, and the folders at which clusters start. [Repository.Plan] then
// follows each from there: it renders what the deployer names, and reads further
// deployers from that output. What a deployer does is up to a [Tool]; the packages below
// this one are those for Flux and Argo CD.
package deploy

import (
	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/render/helm"
	"github.com/morphcheck/morphcheck/internal/render/kustomize"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A Tool follows the deployers of one program.
type Tool interface {
	// Code is that of what the program refuses.
	Code() diag.Code
	// Role says what a kind is to the program.
	Role(group, kind string) Role
	// Words lets most files go unparsed: a file that contains none of them has no object with the role.
	Words(role Role) []string
	// SourcePaths returns the paths that a deployer names, by the key of their source.
	SourcePaths(deployer *Object) map[string][]string
	// Follow tells a step what its deployer sends.
	Follow(step *Step)
	// Review sees all deployers of a cluster that are the tool's, once none is left to follow.
	Review(steps []*Step)
}

// Role is what a kind of object is to a tool.
type Role uint8

const (
	// None is that of any other kind.
	None Role = iota
	// Named is that of an object that deployers refer to, such as a source.
	Named
	// Release is that of a deployer that installs a chart, and starts no cluster.
	Release
	// Entry is that of a deployer that starts a cluster, if nothing else deploys it.
	Entry
)

// Renderers make units from one workspace, for one Kubernetes release.
type Renderers struct {
	Kustomize *kustomize.Project
	Charts    *helm.Charts
}

// Object is one that deployers may name, or a deployer itself.
type Object struct {
	ID object.ID
	// Value has a [render.StandIn] for each string that is not known offline.
	Value    *tree.Value
	Resource *render.Resource
	// Part is what it came from.
	Part *Part
	// IsInScope is set if the check is asked about it, and so about all that it deploys.
	IsInScope bool
}

// Spec returns the object's spec. It accepts nil.
func (o *Object) Spec() *tree.Value {
	if o == nil {
		return nil
	}
	return o.Value.Get("spec")
}

// String is like "Kustomization flux-system/apps", and empty for nil.
func (o *Object) String() string {
	if o == nil {
		return ""
	}
	return render.Readable(o.ID.String())
}

// Parent returns the deployer that has sent the object, or nil.
func (o *Object) Parent() *Object { return o.Part.Deployer }

// Top returns the first deployer of the chain that has led to the object, which may be the object itself.
func (o *Object) Top() *Object {
	for o.Parent() != nil {
		o = o.Parent()
	}
	return o
}

// Part is a unit on its way to a cluster.
type Part struct {
	*render.Unit
	// Deployer is nil for what the folder of a cluster holds, and for a chart that the config file names.
	Deployer *Object
	// Destination is empty for the cluster that the deployer itself is in.
	Destination string
	// IsInScope is set if the check is asked about all of its objects, and not just those that its own files go into.
	IsInScope bool
	// IsChart is set if it has a Helm chart, which is costly and so is rendered last. IsGenerated
	// is set if it is made from the deployer alone, as the Applications of an ApplicationSet are.
	IsChart, IsGenerated bool
	// Starts is set if its deployer deploys itself, as Flux's bootstrap does. It is the folder that names the cluster.
	Starts string

	// isSeed is set on a file or a kustomize root that nothing deploys, and at which following
	// starts. The plan only searches it for deployers; the check judges it as it does any other file.
	isSeed bool
}

// Cluster is all that deployers send to one API server.
type Cluster struct {
	// Name is empty for the one that all else shares.
	Name string
	// Site is the name of the cluster whose deployers send it. It differs from Name for another destination.
	Site  string
	Parts []*Part
}
