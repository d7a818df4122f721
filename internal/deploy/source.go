package deploy

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// Source is the files that a deployer's paths start in: this repository, a pulled one, or an artifact.
type Source struct {
	Workspace *workspace.Workspace
	Root      string
	Renderers
}

// SourceOf returns the source at the root of a workspace.
func (s *Step) SourceOf(held *workspace.Workspace) Source {
	return Source{held, held.Root, s.pass.repository.renderersOf(held, s.pass.site.kubernetesVersion())}
}

// Local returns this repository as a source.
func (s *Step) Local() Source { return s.SourceOf(s.Workspace()) }

// Pulled returns a remote source. If it is not at hand, it reports that as skipped, and returns false.
func (s *Step) Pulled(want cache.Want, at *tree.Value, reach string) (Source, bool) {
	if s.IsOutline() {
		return Source{}, false
	}
	if render.HasStandIn(want.URL + want.Ref + want.Version) {
		s.Skip(render.Unknown, at, reach, "not rendered, since the address or the revision of its source is not known offline")
		return Source{}, false
	}
	entry, err := s.Workspace().Cache.Lookup(want)
	if err != nil {
		s.Skip(render.NotPulled, at, reach, render.NotPulledReason(want, err))
		return Source{}, false
	}
	pulled := s.Local()
	pulled.Root = entry.Path
	return pulled, true
}

// IsThisRepository reports whether a source is the one that is being checked. If git has remotes, its URL must be
// one of them. Otherwise it is enough that a path exists here which this or another deployer reads in it.
func (s *Step) IsThisRepository(address, key string, paths ...string) bool {
	if remotes := s.Workspace().Remotes(); address != "" && len(remotes) > 0 && !render.HasStandIn(address) {
		return slices.ContainsFunc(remotes, func(remote string) bool { return RepositoryKey(remote) == RepositoryKey(address) })
	}
	r := s.pass.repository
	if r.isLocal[key] || s.pass.isLocal[key] || slices.ContainsFunc(paths, r.hasPath) {
		return true
	}
	for _, isLocal := range r.isLocal {
		if isLocal {
			return false
		}
	}
	return slices.ContainsFunc(paths, isRoot)
}

func isRoot(path string) bool { return filepath.Join("/", path) == filepath.Clean("/") }

// IsOtherRevision reports whether a source with this repository's URL holds other files, as a branch of rendered manifests
// does. That is so if it names no usual main branch, and no deployer reads a path in it that exists here, or nearly does.
func (s *Step) IsOtherRevision(revision, key string, paths ...string) bool {
	if slices.Contains([]string{"", "HEAD", "main", "master"}, strings.TrimPrefix(revision, "refs/heads/")) || len(s.Workspace().Remotes()) == 0 {
		return false
	}
	local := s.Local()
	return !s.pass.repository.isLocal[key] && !s.pass.isLocal[key] && !slices.ContainsFunc(paths, func(path string) bool {
		return s.HasPath(path) || local.similar(filepath.Join(local.Root, path), path) != ""
	})
}

// Packed returns the folder of this repository that an OCI artifact or a bucket was made of: the outermost one
// above the deployer's own file in which one of its paths exists. For k8s/clusters/ks.yaml with the path ./apps, that is k8s.
func (s *Step) Packed(paths ...string) (Source, bool) {
	packed := s.Local()
	for name := range strings.SplitSeq(packed.Relative(s.file().Path), "/") {
		holds := func(path string) bool {
			return !isRoot(path) && s.HasPath(s.Workspace().Relative(packed.Root)+"/"+path)
		}
		if slices.ContainsFunc(paths, holds) {
			return packed, true
		}
		packed.Root = filepath.Join(packed.Root, name)
	}
	return s.Local(), false
}

// RepositoryKey is equal for the URLs of one git repository, whatever their scheme, user, port and ".git".
func RepositoryKey(address string) string {
	address = strings.ToLower(strings.TrimSpace(address))
	if !strings.Contains(address, "://") {
		address = "ssh://" + strings.Replace(address, ":", "/", 1) // as in git@host:team/name
	}
	if parsed, err := url.Parse(address); err == nil {
		address = parsed.Hostname() + "/" + strings.TrimLeft(parsed.Path, "/")
	}
	return strings.TrimSuffix(strings.TrimRight(address, "/"), ".git")
}

// Join returns the path of a name from a folder of the source. A name that starts with a slash starts at
// its root. It fails if the name leads out of the source or into .git.
func (s Source) Join(folder, name string) (string, error) {
	if strings.HasPrefix(name, "/") {
		folder = s.Root
	}
	path := filepath.Join(folder, filepath.FromSlash(name))
	if below, err := filepath.Rel(s.Root, path); err != nil || !filepath.IsLocal(below) {
		return "", workspace.ErrOutside
	}
	resolved := s.Workspace.Resolve(path)
	if !s.Workspace.FS.IsDir(resolved) {
		return s.Workspace.Canonical(path), s.Workspace.Confine(s.Root, resolved)
	}
	return resolved, s.Workspace.Confine(s.Root, resolved)
}

// Folder returns the folder that a field of the deployer names. If there is none, it reports that, and returns "".
func (s *Step) Folder(source Source, written *tree.Value, reach string) string {
	name := written.Text()
	folder, err := source.Join(source.Root, name)
	switch {
	case render.HasStandIn(name):
		s.Skip(render.Unknown, written, reach, "not rendered, since its path is not known offline")
	case err != nil:
		s.Refuse(written, "the path "+written.Show()+" is not read, since "+err.Error())
	case source.Workspace.FS.IsDir(folder):
		return folder
	case source.Workspace.IsGuessed && source.Root == source.Workspace.Root:
		s.Skip(render.Unknown, written, reach, "not rendered, since nothing says where its path starts; check it within its repository")
	case source.Workspace.FS.IsFile(folder):
		s.Refuse(written, "the path "+written.Show()+" is a file, but must be a folder")
	default:
		s.Refuse(written, "the path "+written.Show()+" does not exist in its source").Suggestion = source.similar(folder, name)
	}
	return ""
}

// similar returns a name with the first of its parts that does not exist replaced by a near one, or "".
func (s Source) similar(path, name string) string {
	for !s.Workspace.FS.IsDir(filepath.Dir(path)) && filepath.Dir(path) != path {
		path = filepath.Dir(path)
	}
	listing, _ := s.Workspace.FS.ReadDir(filepath.Dir(path)) // what cannot be read has nothing to suggest
	var names []string
	for _, entry := range listing {
		names = append(names, entry.Name())
	}
	parts := strings.Split(name, "/")
	closest, i := suggest.Closest(filepath.Base(path), slices.Values(names)), slices.Index(parts, filepath.Base(path))
	if closest == "" || i < 0 {
		return ""
	}
	parts[i] = closest
	return strings.Join(parts, "/")
}

// Files returns the paths of all files below a folder of the source, sorted. Unlike a check, a deployer reads dot-names too.
func (s Source) Files(folder string, enter func(folder string) bool) (paths []string) {
	listing, _ := s.Workspace.FS.ReadDir(folder) // a folder that cannot be read is empty in a clone too
	for _, entry := range listing {
		switch path := filepath.Join(folder, entry.Name()); {
		case entry.Name() == ".git" || s.Workspace.IsPulled(path) && !s.Workspace.IsPulled(s.Root):
		case !entry.IsDir():
			paths = append(paths, path)
		case enter(path):
			paths = append(paths, s.Files(path, enter)...)
		}
	}
	return paths
}

// Relative returns a path from the root of the source, with slashes.
func (s Source) Relative(path string) string {
	relative, _ := filepath.Rel(s.Root, path) // both are absolute
	return filepath.ToSlash(relative)
}
