package deploy

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// Step is one deployer that is being followed. Its tool asks it for the cluster's other
// objects, and tells it what the deployer sends, refuses and leaves unseen.
type Step struct {
	*Object
	pass *pass
	tool Tool

	parts []*Part
	// notes are the results that stand at the deployer: what it refuses, and what is skipped.
	notes   []render.Resource
	answers map[object.ID]*Object
	// inputs are the objects that go into its parts.
	inputs []*Object
	sought []object.ID
	absent []absence
	// isInScope is set if the check is asked about it or one of its inputs, and isOfInterest if about any of its parts.
	isInScope, isOfInterest bool
}

type absence struct {
	id object.ID
	at *tree.Value
	// isSkipped is set if the deployer's objects, which go to the namespace reach, are not seen for want of it.
	isSkipped bool
	reach     string
}

// Context ends when the check is cancelled.
func (s *Step) Context() context.Context { return s.pass.repository.ctx }

// Workspace returns that of the repository.
func (s *Step) Workspace() *workspace.Workspace { return s.pass.repository.workspace }

// IsOutline reports whether the step only learns which files the deployer names, so that nothing remote matters.
func (s *Step) IsOutline() bool { return s.pass.isOutline }

// IsUpgrade reports whether the cluster has the deployer already.
func (s *Step) IsUpgrade() bool {
	isInstalled := s.pass.repository.IsInstalled
	return isInstalled != nil && !s.pass.isOutline && isInstalled(s.pass.clusterName(s.Part.Destination), s.ID)
}

// LacksParent reports whether something that is not in sight is meant to deploy the deployer. It
// may then lack settings and objects that this would give it, so their absence proves nothing.
func (s *Step) LacksParent() bool {
	for above := s.Object; ; above = above.Parent() {
		if above.Resource.CompletedBy != "" && above.Resource.Root == "" {
			return true
		}
		if above.Parent() == nil {
			return s.pass.site.isLeftOut || s.Workspace().IsGuessed || s.pass.site.folder != "" && above.Value.Dig("metadata", "namespace") == nil
		}
	}
}

// Cycle returns the deployers that have led to this one, up to the one that this one deploys again, and this one
// first. It returns nil if there is no such cycle, or if the deployer just deploys itself. Only Review may call it.
func (s *Step) Cycle() (members []*Object) {
	for _, repeated := range s.pass.sentAgain {
		if repeated.again.Parent() == s.Object && repeated.first != s.Object {
			for member := s.Object; member != repeated.first; member = member.Parent() {
				members = append(members, member)
			}
			return append(members, repeated.first)
		}
	}
	return nil
}

// Has reports whether any deployer or source of the repository, as it is written, passes a test.
func (s *Step) Has(test func(*Object) bool) bool { return s.pass.repository.Has(test) }

// IsWritten reports whether any file of the repository has a source or a deployer of a name.
func (s *Step) IsWritten(id object.ID) bool { return s.written(id) != nil }

// HasPath reports whether a deployer's path exists in this repository, and is not just its root.
func (s *Step) HasPath(path string) bool { return s.pass.repository.hasPath(path) }

// Find returns the object of the cluster that goes into what the deployer sends, or nil. An empty namespace stands for any.
func (s *Step) Find(id object.ID) *Object {
	s.sought = append(s.sought, id)
	found := s.Peek(id)
	if found == nil && s.LacksParent() {
		found = s.written(id)
	}
	if found != nil {
		s.inputs, s.isInScope = append(s.inputs, found), s.isInScope || found.IsInScope
	}
	return found
}

// Consult is Find for an object that only says how the deployer behaves, and goes into nothing that it sends.
func (s *Step) Consult(id object.ID) *Object {
	s.sought = append(s.sought, id)
	return s.Peek(id)
}

// Peek is Consult among what has been rendered anyway.
func (s *Step) Peek(id object.ID) *Object {
	if s.answers == nil {
		s.answers = map[object.ID]*Object{}
	}
	found, earlier := s.pass.find(s.Object, id), s.pass.previous.find(s.Object, id)
	if earlier != nil && (found == nil || found.Part.isSeed || s.pass.previous.isWhole) {
		found = earlier
	}
	s.answers[id] = found
	return found
}

// written returns the nearest object of a name in any file of the repository.
func (s *Step) written(id object.ID) *Object {
	alike := slices.DeleteFunc(slices.Clone(s.pass.repository.written), func(o *Object) bool {
		return o.ID.Name != id.Name || o.ID.Kind != id.Kind || o.ID.Group != id.Group
	})
	return cmp.Or(workspace.NearestOf(alike, func(o *Object) int { return workspace.Nearness(s.Part.Folder, o.Part.Folder) })...)
}

// Need reports it if the cluster, once it is complete, lacks an object that a field of the deployer names.
func (s *Step) Need(id object.ID, at *tree.Value) {
	if !render.HasStandIn(id.Name + id.Namespace) {
		s.sought, s.absent = append(s.sought, id), append(s.absent, absence{id: id, at: at})
	}
}

// Lack is Need for an object without which the deployer has sent nothing, such as its source. If the
// object's absence is only a warning, what the deployer would send is reported as skipped.
func (s *Step) Lack(id object.ID, at *tree.Value, reach string) {
	if render.HasStandIn(id.Name + id.Namespace) {
		s.Skip(render.Unknown, at, reach, "not rendered, since the name of its source is not known offline")
	} else {
		s.absent = append(s.absent, absence{id, at, true, reach})
	}
}

// lacksSource reports whether the deployer has sent nothing for want of an object. What it would send may be of interest.
func (s *Step) lacksSource() bool {
	return slices.ContainsFunc(s.absent, func(need absence) bool { return need.isSkipped })
}

// NearMiss returns the name of an object of the cluster that an ID was probably meant to name, or "".
func (s *Step) NearMiss(id object.ID) string {
	return suggest.Closest(id.Name, func(yield func(string) bool) {
		for _, o := range s.pass.repository.written {
			if o.ID.Kind == id.Kind && o.ID.Group == id.Group && o.ID.Name != id.Name && suggest.IsTypo(id.Name, o.ID.Name) && !yield(o.ID.Name) {
				return
			}
		}
	})
}

// reportAbsent gives an error for each need that is not met. It is a warning if what was not seen may meet it.
func (s *Step) reportAbsent(mayHold func(namespace string) bool) {
	for _, need := range s.absent {
		if s.pass.find(s.Object, need.id) != nil {
			continue
		}
		elsewhere := s.written(need.id)
		if elsewhere != nil && s.LacksParent() {
			continue
		}
		name, suggestion := need.id.String(), s.NearMiss(need.id)
		if need.at.IsSensitive() {
			name, suggestion = need.id.Kind+" of this name", ""
		}
		found := s.Refuse(need.at, "the cluster has no "+name+", so this is never applied")
		found.Suggestion = suggestion
		if other := s.pass.find(s.Object, object.ID{Group: need.id.Group, Kind: need.id.Kind, Name: need.id.Name}); other != nil {
			found.Help = "there is one in the namespace " + tree.Quote(other.ID.Namespace)
		}
		// Without a bootstrap, folders that are no siblings may well go to one cluster.
		mayBeApplied := elsewhere != nil && !s.pass.site.hasBootstrap && s.pass.site.folder != "" && !source.IsWithin(elsewhere.Part.Folder, filepath.Dir(s.pass.site.folder))
		if mayHold(need.id.Namespace) || s.LacksParent() || mayBeApplied {
			found.Severity = diag.Warning
			found.Message += " (unless a part that is not seen makes it)"
			if need.isSkipped {
				s.Skip(render.Unknown, need.at, need.reach, "not rendered, since the repository has no "+name)
			}
		}
	}
}

// A Finding has been reported, and its caller may still add to it. Unlike a diagnostic, it is no error to be handled.
type Finding diag.Diagnostic

// Refuse reports what the deployer refuses, at one of its fields.
func (s *Step) Refuse(at *tree.Value, message string) *Finding {
	note := render.Failure(s.tool.Code(), cmp.Or(at, s.Value).Pos(), message)
	s.note(note)
	return (*Finding)(&note.Found[0])
}

// Skip reports what would reach the cluster, and is not judged. Reach is the one namespace that it goes to, if that is known.
func (s *Step) Skip(skip render.Skip, at *tree.Value, reach, reason string) {
	if render.HasStandIn(reach) {
		reach = ""
	}
	s.note(render.Resource{Pos: cmp.Or(at, s.Value).Pos(), Skip: skip, Reach: reach, Reason: reason})
}

func (s *Step) note(note render.Resource) {
	note.About, note.Sources = s.Value, s.Resource.Sources
	note.Lines, note.Excerpts = s.Workspace().Lines(), s.Workspace().Lines
	s.notes = append(s.notes, note)
}

func (s *Step) file() *render.File {
	name := s.Resource.Pos.Position().File
	return &render.File{Name: name, Path: s.Workspace().Canonical(name)}
}

// Generate sends objects that are made from the deployer alone, such as the Applications of a set.
func (s *Step) Generate(resources ...render.Resource) *Part {
	for i := range resources {
		resources[i].Sources = slices.Concat(resources[i].Sources, s.Resource.Sources)
		resources[i] = resources[i].WithLines(s.Workspace().Lines())
	}
	part := s.Send(render.Built(nil, s.file(), s.Part.Folder, nil, func() []render.Resource { return resources }), s.Value)
	part.IsGenerated, part.Mentions = true, func(string) bool { return true } // it costs nothing to look
	return part
}

// Send adds a unit to the cluster. At is the field that names it, where a finding in a pulled file stands.
func (s *Step) Send(unit *render.Unit, at *tree.Value) *Part {
	part := s.partOf(unit, cmp.Or(at, s.Value).Pos())
	s.parts = append(s.parts, part)
	return part
}

// partOf passes on to a unit's findings what is known of the objects that went into it.
func (s *Step) partOf(unit *render.Unit, anchor tree.Pos) *Part {
	held := s.Workspace()
	return &Part{Deployer: s.Object, Destination: s.Part.Destination, Unit: unit.Then(func(resources []render.Resource) []render.Resource {
		for i, resource := range resources {
			for _, input := range append([]*Object{s.Object}, s.inputs...) {
				resource = resource.Relocating(input.Resource.Relocate).Hiding(input.Resource.Hides)
			}
			for _, outer := range [...]tree.Pos{anchor, s.Resource.Anchor} {
				if resource.Anchor.File == nil || held.IsPulled(held.Canonical(*resource.Anchor.File)) {
					resource.Anchor = outer
				}
			}
			resources[i] = resource
		}
		return resources
	})}
}

// Namespace returns a Namespace that the deployer creates by itself if the cluster lacks it.
func Namespace(name *tree.Value) render.Resource {
	value := ObjectAt(name.Pos(), "apiVersion", "v1", "kind", "Namespace", "metadata", ObjectAt(name.Pos(), "name", name))
	return render.Resource{Pos: name.Pos(), Value: value, IsImplied: true}
}
