package deploy

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// A deployer may need what a later one sends, such as a ConfigMap of variables. So a cluster
// is followed again and again, each time with the objects of the time before at hand, until
// every lookup has had its final answer. Renderings are remembered, so a later pass is cheap.
const (
	mostPasses    = 12
	mostDeployers = 10_000
	deepestChain  = 32
	// A file that deploys renamed copies of its own deployers can multiply them at each level. An app
	// of apps may use one chart for a few levels, so only the deployers below those are counted.
	freeRecursions = 3
	mostRecursive  = 100
)

// pass is one walk from the seeds of a site through all its deployers.
type pass struct {
	repository *Repository
	site       *site
	interest   Interest
	// isOutline is set if deployers are only asked what they name: no lookup succeeds, and the cache is left alone.
	isOutline bool
	previous  *pass
	// words are the texts for which a part is rendered, whatever the interest is.
	words []string

	parts      []*Part
	isRendered map[*Part]bool
	steps      []*Step
	// objects has those of one name in any namespace together.
	objects map[objectKey][]*Object
	// deployed has the objects that deployers send, by where they are written.
	deployed   map[diag.Position]*Object
	used       map[string]bool
	isFollowed map[followKey]bool
	sentAgain  []repetition
	// recursive numbers the deployers that are more than freeRecursions below one of their own file.
	recursive map[*Object]int
	// isLocal is that of the repository, for the deployers that only rendering brings out.
	isLocal map[string]bool
	// isWhole is set once the charts have been rendered too.
	isWhole bool
}

// A repetition is a deployer in the output of a chain that the deployer itself has started.
type repetition struct{ again, first *Object }

type objectKey struct{ destination, group, kind, name string }

type followKey struct {
	id                object.ID
	destination, spec string
	seed              *Part
}

// settle returns the first pass in which all lookups were right.
func (r *Repository) settle(s *site, interest Interest, seeds []*Part) *pass {
	words := r.words(Entry)
	if interest.FollowsReleases {
		words = r.words(Entry, Release)
	}
	var previous *pass
	for count := 1; ; count++ {
		p := &pass{repository: r, site: s, interest: interest, previous: previous, words: words, isRendered: map[*Part]bool{},
			objects: map[objectKey][]*Object{}, deployed: map[diag.Position]*Object{}, used: map[string]bool{}, isFollowed: map[followKey]bool{},
			recursive: map[*Object]int{}, isLocal: map[string]bool{}}
		p.run(seeds, count < mostPasses/2 && (previous == nil || !previous.isWhole))
		if words = p.withSought(); count == mostPasses || p.isWhole && len(words) == len(p.words) && p.isSettled() || r.ctx.Err() != nil {
			p.review()
			return p
		}
		p.previous, previous = nil, p
	}
}

// run follows deployers wave by wave. If it may stop, it does so before the charts, should their values still change.
func (p *pass) run(wave []*Part, mayStop bool) {
	var charts []*Part
	for len(wave)+len(charts) > 0 {
		if len(wave) == 0 {
			if mayStop && (!p.isSettled() || len(p.withSought()) > len(p.words)) {
				return
			}
			wave, charts, mayStop = charts, nil, false
		}
		deployers := p.render(wave)
		steps := make([]*Step, len(deployers))
		render.InParallel(p.repository.ctx, len(deployers), func(i int) { steps[i] = p.follow(deployers[i]) })
		wave = nil
		for _, step := range slices.DeleteFunc(steps, func(step *Step) bool { return step == nil }) {
			p.steps = append(p.steps, step)
			for _, part := range step.parts {
				if part.IsChart {
					charts = append(charts, part)
				} else {
					wave = append(wave, part)
				}
				step.isOfInterest = step.isOfInterest || p.covers(part)
			}
		}
	}
	p.isWhole = true
}

func (p *pass) covers(part *Part) bool {
	return part.IsInScope || slices.ContainsFunc(part.Reads, p.interest.Covers) || p.interest.Wants != nil && !part.isSeed && p.interest.Wants(part)
}

// render indexes the parts that are of interest, and returns the deployers in them that are new.
func (p *pass) render(parts []*Part) (deployers []*Object) {
	objects, isRendered := make([][]*Object, len(parts)), make([]bool, len(parts))
	releases := p.repository.words(Release)
	render.InParallel(p.repository.ctx, len(parts), func(i int) {
		part := parts[i]
		isCovered := p.covers(part) && (!part.isSeed || slices.ContainsFunc(releases, part.Mentions))
		if isRendered[i] = isCovered || part.IsGenerated || slices.ContainsFunc(p.words, part.Mentions); isRendered[i] {
			objects[i] = p.objectsOf(part)
		}
	})
	for i, part := range parts {
		p.parts, p.isRendered[part] = append(p.parts, part), isRendered[i]
		for _, path := range part.Reads {
			p.used[path] = p.used[path] || !part.isSeed
		}
		for _, o := range objects[i] {
			key := p.keyOf(part.Destination, o.ID)
			if p.objects[key] = append(p.objects[key], o); !part.isSeed {
				p.deployed[o.Resource.Pos.Position()] = cmp.Or(p.deployed[o.Resource.Pos.Position()], o)
			}
			if _, role := p.repository.roleOf(o.ID); role >= Release {
				if o = p.asDeployed(o); p.isNew(o) {
					deployers = append(deployers, o)
					p.repository.markLocal(o, p.isLocal)
					if recursions(o) > freeRecursions {
						p.recursive[o] = len(p.recursive) + 1
					}
				}
			}
		}
	}
	return deployers
}

func (p *pass) objectsOf(part *Part) (objects []*Object) {
	resources := part.Resources()
	for i := range resources {
		if o := p.repository.objectOf(&resources[i], part); o != nil {
			o.IsInScope = part.IsInScope || !p.isOutline && slices.ContainsFunc(resources[i].Sources, p.interest.Covers)
			objects = append(objects, o)
		}
	}
	return objects
}

// asDeployed returns a bootstrap's object as it deploys itself, with the patches that it gets on the way.
func (p *pass) asDeployed(o *Object) *Object {
	if p.previous == nil || !o.Part.isSeed {
		return o
	}
	deployed := p.previous.deployed[o.Resource.Pos.Position()]
	if deployed == nil {
		return o
	}
	return &Object{ID: deployed.ID, Value: deployed.Value, Resource: deployed.Resource, Part: o.Part, IsInScope: o.IsInScope}
}

// isNew reports whether a deployer has yet to be followed.
func (p *pass) isNew(o *Object) bool {
	for above := o.Parent(); above != nil; above = above.Parent() {
		if above.Part.Destination == o.Part.Destination && (above.ID == o.ID || above.Part.isSeed && above.Resource.Pos.Position() == o.Resource.Pos.Position()) {
			p.sentAgain = append(p.sentAgain, repetition{o, above})
			return false
		}
	}
	key := followKey{id: o.ID, destination: o.Part.Destination, spec: string(o.Spec().AppendIdentity(nil))}
	if o.Part.isSeed && p.site.folder == "" {
		key.seed = o.Part // two roots may be two environments, each with its own values
	}
	isNew := !p.isFollowed[key] && len(p.isFollowed) <= mostDeployers
	p.isFollowed[key] = true
	return isNew
}

// recursions counts the deployers above one that are written in the same file.
func recursions(o *Object) (count int) {
	for above := o.Parent(); above != nil; above = above.Parent() {
		if above.Resource.Pos.Position().File == o.Resource.Pos.Position().File {
			count++
		}
	}
	return count
}

func (p *pass) follow(deployer *Object) *Step {
	step := &Step{Object: deployer, pass: p, isInScope: deployer.IsInScope}
	step.tool, _ = p.repository.roleOf(deployer.ID)
	depth := 0
	for above := deployer; above != nil; above = above.Parent() {
		depth++
	}
	switch {
	case depth > deepestChain:
		step.Refuse(deployer.Value, fmt.Sprintf("deployers deploy each other deeper than the limit of %d levels", deepestChain))
	case p.recursive[deployer] > mostRecursive:
		step.Refuse(deployer.Value, fmt.Sprintf("the deployers of this file deploy more than the limit of %d copies of themselves", mostRecursive))
	case len(p.isFollowed) > mostDeployers:
		step.Refuse(deployer.Value, fmt.Sprintf("the cluster has more than the limit of %d deployers", mostDeployers))
	default:
		step.tool.Follow(step)
	}
	for _, part := range step.parts {
		part.IsInScope = step.isInScope
	}
	step.isOfInterest = step.isInScope
	return step
}

func (p *pass) keyOf(destination string, id object.ID) objectKey {
	if p.site.config != nil {
		destination = "" // the config file has said what one cluster is
	}
	return objectKey{destination, id.Group, id.Kind, id.Name}
}

func (p *pass) clusterName(destination string) string {
	switch {
	case destination == "" || p.site.config != nil:
		return p.site.name
	case p.site.name == "":
		return destination
	}
	return p.site.name + "@" + destination
}

// find returns the object that a deployer means, as far as this pass has come. Of several it takes one from
// the deployer's own part, else one that is deployed, else the nearest. An empty namespace stands for any.
func (p *pass) find(from *Object, id object.ID) *Object {
	if p == nil {
		return nil
	}
	var candidates []*Object
	for _, o := range p.objects[p.keyOf(from.Part.Destination, id)] {
		if o.ID.Namespace == id.Namespace || id.Namespace == "" || o.Value.Dig("metadata", "namespace") == nil && o.Part.isSeed {
			candidates = append(candidates, o)
		}
	}
	const ownPart, deployed = 1 << 30, 1 << 29
	nearest := workspace.NearestOf(candidates, func(o *Object) int {
		switch nearness := workspace.Nearness(from.Part.Folder, o.Part.Folder); {
		case o.Part.isSeed && o.Part == from.Part && p.deployed[o.Resource.Pos.Position()] == nil,
			!o.Part.isSeed && o.Part.Folder == from.Part.Folder && o.Parent().String() == from.Parent().String():
			return ownPart
		case !o.Part.isSeed:
			return deployed + nearness
		default:
			return nearness
		}
	})
	if len(nearest) == 0 {
		return nil
	}
	return nearest[0]
}

// isSettled reports whether each lookup would still get the answer that it got.
func (p *pass) isSettled() bool {
	for _, step := range p.steps {
		for id, got := range step.answers {
			if now := p.find(step.Object, id); (now == nil) != (got == nil) || now != nil && (!tree.Equal(now.Value, got.Value) || now.IsInScope != got.IsInScope) {
				return false
			}
		}
		if own := p.deployed[step.Resource.Pos.Position()]; step.Part.isSeed && own != nil && !tree.Equal(own.Spec(), step.Spec()) {
			return false
		}
	}
	return true
}

// withSought returns the words for the next pass. If a deployer has looked in vain for an object, such as its
// ConfigMap, and a part that is not rendered mentions that name, the name is added so that the part is rendered.
func (p *pass) withSought() []string {
	waiting := slices.DeleteFunc(slices.Clone(p.parts), func(part *Part) bool { return p.isRendered[part] || part.IsChart })
	var covered []*Part
	if slices.ContainsFunc(p.steps, func(step *Step) bool { return !step.isOfInterest }) {
		covered = slices.DeleteFunc(slices.Clone(waiting), func(part *Part) bool { return !p.covers(part) })
	}
	words, isTried := slices.Clone(p.words), map[string]bool{}
	for _, step := range p.steps {
		for _, id := range step.sought {
			// In the shared cluster, one that has been found may not be the nearest.
			isMissing := p.find(step.Object, id) == nil || p.site.folder == ""
			if !isMissing || isTried[id.Name] || slices.Contains(words, id.Name) {
				continue
			}
			// A deployer that is of no interest becomes so if the check is asked about its input.
			holders := covered
			if step.isOfInterest || p.hasRendered(step) || step.lacksSource() {
				holders, isTried[id.Name] = waiting, true
			}
			// The kind lacks its first letter, so that a configMapGenerator has it too.
			if slices.ContainsFunc(holders, func(part *Part) bool { return part.Mentions(id.Name) && part.Mentions(id.Kind[1:]) }) {
				words = append(words, id.Name)
			}
		}
	}
	return words
}

func (p *pass) hasRendered(step *Step) bool {
	return slices.ContainsFunc(step.parts, func(part *Part) bool { return p.isRendered[part] })
}

// hasEntry reports whether any deployer has been followed that could start a cluster.
func (p *pass) hasEntry() bool {
	return slices.ContainsFunc(p.steps, func(step *Step) bool { _, role := p.repository.roleOf(step.ID); return role == Entry })
}

// review lets the tools see the whole, and makes a part of what was found about each deployer.
func (p *pass) review() {
	for _, tool := range p.repository.Tools {
		tool.Review(slices.DeleteFunc(slices.Clone(p.steps), func(step *Step) bool { return step.tool != tool }))
	}
	reach := sync.OnceValue(p.reachOfSkipped)
	mayHold := func(namespace string) bool { return reach()[""] || reach()[namespace] }
	for _, step := range p.steps {
		if step.reportAbsent(mayHold); len(step.notes) > 0 {
			part := step.partOf(render.Built(nil, step.file(), step.Part.Folder, nil, func() []render.Resource { return step.notes }), tree.Pos{})
			part.IsInScope = step.isInScope
			p.parts, p.isRendered[part] = append(p.parts, part), true
		}
	}
}

// reachOfSkipped returns the namespaces in which a skipped part may make objects, where "" stands for any.
func (p *pass) reachOfSkipped() map[string]bool {
	reach := map[string]bool{}
	add := func(resources []render.Resource) {
		for _, resource := range resources {
			if resource.Value == nil && resource.Skip != render.NotForCluster && (resource.Skip != render.NotSkipped || resource.Found.HasErrors() && resource.About == nil) {
				reach[resource.Reach] = true
			}
		}
	}
	for _, step := range p.steps {
		add(step.notes)
	}
	for _, part := range p.parts {
		if p.isRendered[part] || !part.isSeed {
			add(part.Resources())
		}
	}
	return reach
}
