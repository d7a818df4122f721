package pull

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/cache"
)

const (
	tagPrefix    = "refs/tags/"
	branchPrefix = "refs/heads/"
	// maxSubmodules counts those at every depth, so it also ends a cycle.
	maxSubmodules = 100
	// rawAttributes make git archive give each file as it was committed.
	rawAttributes = "* -export-ignore -export-subst -text -ident -filter -working-tree-encoding\n"
)

// revision is a commit and the ref that led to it. With no ref, the commit may be abbreviated.
type revision struct{ ref, commit string }

func (p *puller) fetchGit(ctx context.Context, want cache.Want) (cache.Record, error) {
	git, err := newGitClient(p.Client, want.Address())
	if err != nil {
		return cache.Record{}, err
	}
	defer git.close()
	recordOf := func(found revision) cache.Record {
		return cache.Record{Version: found.ref, Digest: found.commit, Content: contentName(want, fmt.Sprint(found.commit, want.Submodules), "")}
	}
	found, err := git.resolve(ctx, want)
	if err != nil || p.store.has(recordOf(found)) {
		return recordOf(found), err
	}
	if found.commit, err = git.fetch(ctx, found); err != nil {
		return cache.Record{}, err
	}
	return recordOf(found), p.store.saveFolder(recordOf(found).Content, func(into *unpacker) error {
		return (&checkout{into: into, withSubmodules: want.Submodules}).add(ctx, git, want.Address(), found.commit, ".")
	})
}

// resolve asks the remote repository what a Want names.
func (g *gitClient) resolve(ctx context.Context, want cache.Want) (revision, error) {
	name := want.Ref
	if name == "" && want.Version == "" {
		name = "HEAD"
	}
	if commitID().MatchString(name) {
		return revision{commit: name}, nil
	}
	// A busy repository has far more refs for pull requests than branches and tags.
	command, patterns := []string{"ls-remote", "--heads", "--tags"}, []string(nil)
	if name == "HEAD" || strings.HasPrefix(name, "refs/") && !strings.HasPrefix(name, tagPrefix) && !strings.HasPrefix(name, branchPrefix) {
		command, patterns = []string{"ls-remote"}, []string{name}
	}
	listing, err := g.ask(ctx, command, patterns...)
	if err != nil {
		return revision{}, err
	}
	commits := map[string]string{}
	for line := range strings.Lines(listing) {
		// An annotated tag comes twice, and its commit is the second.
		if commit, ref, _ := strings.Cut(strings.TrimSpace(line), "\t"); commitID().MatchString(commit) {
			commits[strings.TrimSuffix(ref, "^{}")] = commit
		}
	}
	for _, ref := range []string{name, "refs/" + name, tagPrefix + name, branchPrefix + name} {
		if commit, found := commits[ref]; found {
			return revision{ref, commit}, nil
		}
	}
	if shortCommitID().MatchString(name) {
		return revision{commit: name}, nil
	}
	if name != "" && !strings.ContainsAny(name, "*<>=~^") && !strings.HasSuffix(name, ".x") {
		return revision{}, notFound("the repository has no such branch or tag")
	}
	var tags []string
	for _, ref := range slices.Sorted(maps.Keys(commits)) {
		if tag, isTag := strings.CutPrefix(ref, tagPrefix); isTag {
			tags = append(tags, tag)
		}
	}
	if name == "" {
		name = want.Version
	}
	tag, err := choose(name, tags)
	return revision{tagPrefix + tag, commits[tagPrefix+tag]}, err
}

// fetch brings a revision into the scratch repository, and returns its commit in full.
func (g *gitClient) fetch(ctx context.Context, wanted revision) (string, error) {
	const sha256Length, local = 64, "refs/pulled"
	create := []string{"init", "--quiet", "--bare", "--template="}
	if len(wanted.commit) == sha256Length {
		create = append(create, "--object-format=sha256")
	}
	if _, err := g.run(ctx, create...); err != nil {
		return "", err
	}
	name, shallow, deep := local, "+"+wanted.ref+":"+local, []string{"+" + wanted.ref + ":" + local}
	if wanted.ref == "" {
		name, shallow, deep = wanted.commit, wanted.commit, []string{"+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"}
	}
	// Some servers give no shallow fetch, or no commit by its name. None gives an abbreviated one.
	command := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}
	if _, err := g.ask(ctx, append(command, "--depth=1"), shallow); err != nil {
		if _, err := g.ask(ctx, command, deep...); err != nil {
			return "", err
		}
	}
	commit, err := g.run(ctx, "rev-parse", "--verify", "--quiet", name+"^{commit}")
	if err != nil || wanted.ref == "" && !strings.HasPrefix(commit, wanted.commit) {
		return "", notFound("the repository has no such commit")
	}
	return commit, nil
}

// checkout unpacks a commit and its submodules.
type checkout struct {
	into           *unpacker
	withSubmodules bool
	submodules     int
}

func (c *checkout) add(ctx context.Context, git *gitClient, address, commit, folder string) error {
	if err := os.MkdirAll(filepath.Join(git.scratch, "info"), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(git.scratch, "info", "attributes"), []byte(rawAttributes), 0o600); err != nil {
		return err
	}
	err := git.stream(ctx, func(archive io.Reader) error { return c.into.add(archive, folder) }, "archive", "--format=tar", commit)
	if err != nil || !c.withSubmodules {
		return err
	}
	// This fails if the commit has no submodules.
	listing, _ := git.run(ctx, "config", "--no-includes", "--null", "--blob", commit+":.gitmodules", "--list")
	settings := map[string]string{}
	for setting := range strings.SplitSeq(listing, "\x00") {
		key, value, _ := strings.Cut(setting, "\n")
		settings[key] = value
	}
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		section, isPath := strings.CutSuffix(key, ".path")
		if !isPath || !fs.ValidPath(settings[key]) || settings[section+".update"] == "none" {
			continue
		}
		entry, _ := git.run(ctx, "--literal-pathspecs", "ls-tree", commit, "--", settings[key])
		if fields := strings.Fields(entry); len(fields) > 2 && fields[1] == "commit" {
			if err := c.addSubmodule(ctx, git, submoduleURL(address, settings[section+".url"]), fields[2], path.Join(folder, settings[key])); err != nil {
				return fmt.Errorf("the submodule %s: %w", settings[key], err)
			}
		}
	}
	return nil
}

func (c *checkout) addSubmodule(ctx context.Context, parent *gitClient, address, commit, folder string) error {
	if c.submodules++; c.submodules > maxSubmodules {
		return fmt.Errorf("there are more than the limit of %d submodules", maxSubmodules)
	}
	git, err := newGitClient(parent.web, address)
	if err != nil {
		return err
	}
	defer git.close()
	if _, err := git.fetch(ctx, revision{commit: commit}); err != nil {
		return err
	}
	return c.add(ctx, git, address, commit, folder)
}

// submoduleURL resolves a URL such as ../other.git, which starts at the parent's. It never leaves the parent's host.
func submoduleURL(parent, written string) string {
	if !strings.HasPrefix(written, "../") && !strings.HasPrefix(written, "./") {
		return written
	}
	if parts := strings.SplitN(parent+"/", "/", 4); strings.Contains(parent, "://") {
		return strings.Join(parts[:3], "/") + path.Join("/", parts[3], written)
	}
	host, repository, _ := strings.Cut(parent, ":")
	return host + ":" + path.Join(repository, written)
}
