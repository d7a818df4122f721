package dataloss

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/morphcheck/morphcheck/internal/cluster"
	"github.com/morphcheck/morphcheck/internal/deploy"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Side is what the deployers of a repository send at one time, as far as data hangs on it.
type Side struct {
	outputs map[owner]*output
	// sites has where each deployer runs.
	sites map[object.ID][]string
	// senders has the deployers of each object.
	senders map[sent][]*deploy.Object
	// fates has the [render.Unit.Fate] of each root module, by its folder.
	fates map[string]func(string) (string, bool)
	// modules has the folder of each root module, by its path below the folder that the user gave.
	modules map[string]string
	// broken are the members that cannot be read or built, and so may hold a deployer.
	broken []*cluster.Member
}

// An owner is a deployer at its site, or the address of a resource in its root module.
type owner struct {
	site     string
	deployer object.ID
	address  string
}

type sent struct {
	cluster string
	id      object.ID
}

// output is what one owner sends. An ID has an empty name or namespace where that is not known.
type output struct {
	// deployer is nil for Terraform, which has block in its place.
	deployer *deploy.Object
	block    *render.Resource
	ids      map[object.ID]bool
	// isPartial is set if it may send more.
	isPartial bool
}

// NewSide returns the side of some members. Their resources are yet to be added.
func NewSide(members []*cluster.Member) *Side {
	s := &Side{outputs: map[owner]*output{}, sites: map[object.ID][]string{}, senders: map[sent][]*deploy.Object{},
		fates: map[string]func(string) (string, bool){}, modules: map[string]string{}}
	for _, member := range members {
		if member.Fate != nil {
			if s.fates[member.Folder] = member.Fate; filepath.Dir(member.File.Path) == member.Folder && s.modules[path.Dir(member.File.Relative)] == "" {
				s.modules[path.Dir(member.File.Relative)] = member.Folder
			}
		}
		site := siteOf(member)
		for deployer := member.Deployer; deployer != nil; deployer = deployer.Parent() {
			if out := s.output(owner{site: site, deployer: deployer.ID}); out.deployer == nil || out.deployer.Parent() == nil {
				out.deployer = deployer
			}
			if !slices.Contains(s.sites[deployer.ID], site) {
				s.sites[deployer.ID] = append(s.sites[deployer.ID], site)
			}
		}
	}
	return s
}

// siteOf names where a member's deployer runs. In the shared cluster, each folder may be an environment.
func siteOf(member *cluster.Member) string {
	if member.Site != "" || member.Deployer == nil {
		return member.Site
	}
	return member.Deployer.Top().Part.Folder
}

func (s *Side) output(of owner) *output {
	if s.outputs[of] == nil {
		s.outputs[of] = &output{ids: map[object.ID]bool{}}
	}
	return s.outputs[of]
}

// Add takes a resource of a member, with its value as the server would get it.
func (s *Side) Add(member *cluster.Member, resource *render.Resource, value *tree.Value) {
	var out *output
	switch {
	case member.Deployer != nil:
		out = s.output(owner{site: siteOf(member), deployer: member.Deployer.ID})
	case resource.IsAbsent:
		return
	case member.Fate != nil:
		out = s.output(owner{site: member.Folder, address: resource.Address})
		out.block = resource
	default:
		if resource.IsUnseen() && (s.broken == nil || s.broken[len(s.broken)-1] != member) {
			s.broken = append(s.broken, member)
		}
		return
	}
	out.isPartial = out.isPartial || resource.IsUnseen() || value != nil && value.Get("kind").Text() == ""
	// Helm deletes what moves from its templates to crds/ or to a hook, and a deployer does not own a Namespace that it implies.
	isOwned := (resource.By != render.Helm || resource.Recreate == render.Never) && (resource.By != render.AnyDeployer || !resource.IsImplied)
	if id, mayHold := idOf(value); mayHold && isOwned && !resource.IsPatch {
		if out.ids[id] = true; member.Deployer != nil {
			s.senders[sent{member.Cluster, id}] = append(s.senders[sent{member.Cluster, id}], member.Deployer)
		}
	}
}

// idOf reports false for a kind that never holds data.
func idOf(manifest *tree.Value) (object.ID, bool) {
	group, _ := kinds.SplitAPIVersion(manifest.Get("apiVersion").Text())
	id := object.ID{Group: group, Kind: manifest.Get("kind").Text()}
	holder, mayHold := holders[id]
	id.Name = manifest.Dig("metadata", "name").Text()
	if namespace := manifest.Dig("metadata", "namespace"); !namespace.IsUnknown() {
		id.Namespace = object.Namespace(namespace.Text(), holder.scope)
	}
	return id, mayHold
}

// mayHave reports whether an object may be among those that are sent.
func (o *output) mayHave(id object.ID) bool {
	if o.isPartial {
		return true
	}
	for _, name := range [...]string{id.Name, ""} {
		for _, namespace := range [...]string{id.Namespace, ""} {
			if o.ids[object.ID{Group: id.Group, Kind: id.Kind, Namespace: namespace, Name: name}] {
				return true
			}
		}
	}
	if id.Name != "" && (id.Namespace != "" || holderOf(id).scope == kinds.ClusterScoped) {
		return false
	}
	for other := range o.ids {
		if other.Kind == id.Kind && (id.Name == "" || other.Name == "" || other.Name == id.Name) {
			return true
		}
	}
	return false
}

// StillSends reports whether an object of the base is sent just as it was: by the same deployer, or from the same address.
func (s *Side) StillSends(held *cluster.Held) bool {
	out := s.outputs[owner{site: held.Member.Folder, address: held.Address}]
	if held.Member.Deployer != nil {
		out = s.outputOf(siteOf(held.Member), held.Member.Deployer)
	}
	id, _ := idOf(held.Value)
	return out != nil && out.ids[id]
}
