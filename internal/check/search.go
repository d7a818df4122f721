package check

import (
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/cluster"
	"github.com/morphcheck/morphcheck/internal/deploy"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/render/plain"
	"github.com/morphcheck/morphcheck/internal/render/terraform"
)

// A check of a part gives the verdicts of the whole, so it needs the whole's CRDs and policies. It
// looks for them only when it meets an object that they bear on, and renders only what mentions them.

// rest is the repository outside the checked paths.
type rest struct {
	// files returns all files of the repository, none of them claimed.
	files func() *render.Files
	// Terraform's modules stand apart, since they are evaluated as they are claimed.
	manifests, modules lazyMembers
}

type lazyMembers struct {
	once    sync.Once
	members []*cluster.Member
}

// search is a [cluster.Search]. With no words it returns every member of the repository.
func (s *side) search(words ...string) []*cluster.Member {
	if s.revises != nil {
		return s.revises.others(s.revises.earlier.search(words...))
	}
	find, _ := s.searches.LoadOrStore(strings.Join(words, "\x00"), sync.OnceValue(func() []*cluster.Member {
		mentions := func(unit *render.Unit) bool {
			return !slices.ContainsFunc(words, func(word string) bool { return !unit.Mentions(word) })
		}
		members := s.undeployed(words[:min(len(words), 1)]...)
		if len(words) > 1 { // a file of CRDs is indexed at less cost than it is searched again
			members = slices.DeleteFunc(slices.Clone(members), func(member *cluster.Member) bool { return member.IsBuilt && !mentions(member.Unit) })
		}
		return slices.Concat(members, s.deployedWhere(func(part *deploy.Part) bool { return mentions(part.Unit) }))
	}))
	return find.(func() []*cluster.Member)()
}

// deployedWhere returns what deployers send anywhere in the repository, if it passes a test.
func (s *side) deployedWhere(isWanted func(*deploy.Part) bool) []*cluster.Member {
	plan := s.plan
	if !s.isWhole {
		plan = s.repository.Plan(deploy.Interest{Covers: s.files.Covers, Wants: isWanted, FollowsReleases: true})
	}
	return deployed(plan, isWanted)
}

// undeployed returns the members of the repository that nothing deploys, and that mention a word if one is given.
func (s *side) undeployed(word ...string) []*cluster.Member {
	find, _ := s.searches.LoadOrStore([1]string{strings.Join(word, "")}, sync.OnceValue(func() []*cluster.Member {
		members := slices.Concat(slices.DeleteFunc(slices.Clone(s.members), func(member *cluster.Member) bool { return member.Deployer != nil }), s.outside(word...))
		isKept := make([]bool, len(members))
		render.InParallel(s.ctx, len(members), func(i int) {
			isKept[i] = !slices.ContainsFunc(word, func(word string) bool { return !members[i].Mentions(word) })
		})
		var kept []*cluster.Member
		for i, member := range members {
			if isKept[i] {
				kept = append(kept, member)
			}
		}
		return kept
	}))
	return find.(func() []*cluster.Member)()
}

// outside returns the members that nothing deploys, and that no checked file goes into.
// Modules are among them only if their code mentions one of the words, if any are given.
func (s *side) outside(words ...string) []*cluster.Member {
	if s.isWhole {
		return nil
	}
	members := s.rest.manifests.claim(s, false)
	for file := range s.repository.Files.Unclaimed() {
		if terraform.IsCode(file.Name) && s.files.At(file.Path) == nil && (len(words) == 0 || slices.ContainsFunc(words, new(plain.Renderer).Unit(file).Mentions)) {
			return slices.Concat(members, s.rest.modules.claim(s, true))
		}
	}
	return members
}

func (l *lazyMembers) claim(s *side, isCode bool) []*cluster.Member {
	l.once.Do(func() {
		files := s.rest.files()
		for file := range files.Unclaimed() {
			file.IsClaimed = file.Path == "" || s.files.At(file.Path) != nil || terraform.IsCode(file.Name) != isCode
		}
		for _, member := range s.members {
			for _, path := range member.Reads {
				files.SetAside(path, "goes into what is checked")
			}
		}
		l.members, _ = s.claim(files, false) // what fails there is not this check's to report
	})
	return l.members
}
