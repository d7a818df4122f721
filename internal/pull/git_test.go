package pull_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/testkit/testremote"
)

func git(address, ref string) cache.Want { return cache.Want{Kind: cache.Git, URL: address, Ref: ref} }

// gitHost returns a folder that holds the repository team/web, with one commit.
func gitHost(t *testing.T, files map[string]string) (host, repository string) {
	testremote.NewUser(t)
	host = t.TempDir()
	repository = filepath.Join(host, "team/web")
	testremote.Commit(t, repository, files)
	return host, repository
}

func TestGitRevisions(t *testing.T) {
	host, repository := gitHost(t, map[string]string{"name": "untagged"})
	first := testremote.Git(t, repository, "rev-parse", "HEAD")
	for _, tag := range []string{"v1.9.0", "v1.10.0", "stable"} {
		testremote.Commit(t, repository, map[string]string{"name": tag})
		testremote.Git(t, repository, "tag", "--message=release", tag)
	}
	testremote.Git(t, repository, "branch", "2.0", "v1.9.0^{}")
	testremote.Git(t, repository, "update-ref", "refs/pull/1/head", "v1.10.0^{}")
	testremote.Commit(t, repository, map[string]string{"name": "main"})
	var requests atomic.Int32
	address := testremote.Serve(t, counted(&requests, busyAtFirst(testremote.GitServer(t, host)))) + "/team/web"
	for _, test := range []struct {
		want   cache.Want
		name   string
		pinned bool
	}{
		{git(address, ""), "main", false},
		{git(address, "refs/heads/main"), "main", false},
		{git(address, "2.0"), "v1.9.0", false},
		{git(address, "stable"), "stable", false},
		{git(address, "refs/pull/1/head"), "v1.10.0", false},
		{git(address, "1.*"), "v1.10.0", false},
		{cache.Want{Kind: cache.Git, URL: address, Version: "<1.10"}, "v1.9.0", false},
		{git(address, "refs/tags/v1.9.0"), "v1.9.0", true},
		{git(address, first), "untagged", true},
		{git(address, first[:8]), "untagged", true},
	} {
		u := newUser(t)
		assert.Equal(t, test.name, u.read(test.want, "name"), test.want)
		requests.Store(0)
		assert.False(t, u.pull(test.want).Changed, test.want)
		assert.Equal(t, test.pinned, requests.Load() == 0, test.want)
	}
	u := newUser(t)
	assert.Equal(t, "v1.9.0", u.read(cache.Want{Kind: cache.FileOrGit, URL: address + "/sub?ref=v1.9.0"}, "name"))
	u.get(git(address, "main"))
	testremote.Commit(t, repository, map[string]string{"name": "moved"})
	assert.Equal(t, "moved", u.read(git(address, "main"), "name"))
	u.lacks(git(address, "v1"), "no such branch or tag")
	u.lacks(git(address, "0123456789"), "no such commit")
	u.refuses(git(withPassword(address)+"-absent", ""), "not found")
}

func TestGitTakesNoLocalPathOptionOrProgram(t *testing.T) {
	host, repository := gitHost(t, map[string]string{"name": "local"})
	u, marker := newUser(t, "https://git.example.com="+host), filepath.Join(t.TempDir(), "ran")
	for _, address := range []string{repository, "file://" + repository, "./a:b", `C:\web`, "ext::touch " + marker, "a.b::c", "--upload-pack=touch " + marker,
		"ssh://-oProxyCommand=false/web", "-oProxyCommand=false@a.invalid:web", "git@a.invalid:-web", "helper://a.invalid/web"} {
		u.refuses(git(address, ""), "is no https, http, ssh or git address")
	}
	u.refuses(git("https://git.example.com/team/../team/web", ""), "leads out of its mirror")
	for _, ref := range []string{"--upload-pack=touch " + marker, "refs/x:refs/heads/y", "refs/*"} {
		u.lacks(git("https://git.example.com/team/web", ref), "")
	}
	assert.NoFileExists(t, marker)
}

func TestAGitLoginStaysWithItsHost(t *testing.T) {
	host, _ := gitHost(t, map[string]string{"name": "main"})
	private := testremote.Serve(t, testremote.WithLogin(testremote.GitServer(t, host)))
	u := newUser(t)
	u.refuses(git(private+"/team/web", ""), "could not read Username")
	u.write("logins", withPassword(private)+"\n")
	u.write("gitconfig", fmt.Sprintf("[credential]\nhelper = store --file %s/logins\n", filepath.ToSlash(u.home)))
	assert.Equal(t, "main", u.read(git(private+"/team/web", ""), "name"))

	u = newUser(t)
	assert.Equal(t, "main", u.read(git(withPassword(private)+"/team/web", ""), "name"))
	moved := testremote.Serve(t, redirectTo(stranger(t, testremote.GitServer(t, host))))
	u.write("gitconfig", fmt.Sprintf("[http %q]\nextraHeader = Private-Token: %s\n", moved, testremote.Password))
	assert.Equal(t, "main", u.read(git(withPassword(moved)+"/team/web", ""), "name"))
	u.assertNoPasswordIsSaved()
}

func TestGitServerOfPlainFiles(t *testing.T) {
	_, repository := gitHost(t, map[string]string{"name": "main"})
	testremote.Git(t, repository, "update-server-info")
	origin := testremote.Serve(t, http.FileServer(http.Dir(repository)))
	assert.Equal(t, "main", newUser(t).read(git(origin+"/.git", "main"), "name"))
}

func TestSubmodules(t *testing.T) {
	host, repository := gitHost(t, map[string]string{".gitmodules": "[submodule \"lib\"]\npath = vendor/lib\nurl = ../lib\n", "name": "web"})
	commit := testremote.Commit(t, filepath.Join(host, "team/lib"), map[string]string{"name": "pinned"})
	testremote.Commit(t, filepath.Join(host, "team/lib"), map[string]string{"name": "later"})
	testremote.Git(t, repository, "update-index", "--add", "--cacheinfo", "160000,"+commit+",vendor/lib")
	testremote.Git(t, repository, "commit", "--message=submodule")
	u := newUser(t, "https://git.example.com="+host, "git@git.example.com:="+host)
	for _, address := range []string{"https://git.example.com/team/web", "git@git.example.com:team/web"} {
		u.Folder = t.TempDir()
		assert.NoFileExists(t, filepath.Join(u.get(git(address, "")).Path, "vendor/lib/name"))
		assert.Equal(t, "pinned", u.read(cache.Want{Kind: cache.Git, URL: address, Submodules: true}, "vendor/lib/name"))
	}
	testremote.Commit(t, repository, map[string]string{".gitmodules": "[submodule \"lib\"]\npath = vendor/lib\nurl = " + filepath.ToSlash(host) + "/team/lib\n"})
	u.refuses(cache.Want{Kind: cache.Git, URL: "https://git.example.com/team/web", Submodules: true}, "the submodule vendor/lib")
}

func TestACommittedCacheSurvivesAClone(t *testing.T) {
	host, _ := gitHost(t, map[string]string{".gitignore": "*.yaml", ".gitattributes": "*.yaml export-ignore eol=crlf", "a.yaml": "one\ntwo\n"})
	u, want := newUser(t, "https://git.example.com/team/web="+host+"/team/web"), git("https://git.example.com/team/web.git", "")
	team := t.TempDir()
	testremote.Commit(t, team, map[string]string{".gitignore": "*.json\n*.yaml\n"})
	u.Folder = filepath.Join(team, "cache")
	t.Setenv("GIT_DIR", filepath.Join(team, ".git")) // as in a hook
	u.get(want)
	require.NoError(t, os.Unsetenv("GIT_DIR"))
	testremote.Git(t, team, "add", ".")
	testremote.Git(t, team, "commit", "--message=cache")
	testremote.Git(t, team, "clone", "--config=core.autocrlf=true", ".", "clone")
	entry, err := cache.Open(source.FS{}, filepath.Join(team, "clone/cache")).Lookup(want)
	require.NoError(t, err)
	text, err := os.ReadFile(filepath.Join(entry.Path, "a.yaml"))
	require.NoError(t, err)
	assert.Equal(t, "one\ntwo\n", string(text))
}
