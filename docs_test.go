package morphcheck

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/testkit/testgit"
)

func pages(t *testing.T) map[string]string {
	names, err := doublestar.FilepathGlob("docs/**/*.md")
	require.NoError(t, err)
	texts := map[string]string{}
	for _, name := range append(names, "README.md") {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		texts[name] = string(text)
	}
	return texts
}

// blocks returns the manual's fenced blocks of a language.
func blocks(t *testing.T, language string) (found []string) {
	for _, text := range pages(t) {
		for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllStringSubmatch(text, -1) {
			found = append(found, match[1])
		}
	}
	require.NotEmpty(t, found)
	return found
}

func shell(folder, script string, environment ...string) (string, error) {
	command := exec.Command("bash", "-euo", "pipefail", "-c", script)
	command.Dir, command.Env = folder, append(os.Environ(), environment...)
	output, err := command.CombinedOutput()
	return string(output), err
}

func TestEveryCommandInTheManual(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the examples are for a POSIX shell")
	}
	bin := t.TempDir()
	output, err := shell(".", "go install ./cmd/morphcheck", "GOBIN="+bin)
	require.NoError(t, err, output)
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("HTTPS_PROXY", "http://127.0.0.1:1") // so that a command which needs a public host fails, and reaches none

	for _, block := range blocks(t, "console") {
		for _, session := range strings.Split("\n"+block, "\n$ ")[1:] {
			script, want, _ := strings.Cut(session, "\n")
			output, _ := shell(".", script)
			assert.Equal(t, strings.TrimSpace(want), strings.TrimSpace(output), script)
		}
	}
	// These cannot run inside this test: .ci/run runs the tests and checks the release's
	// settings, the benchmarks take many minutes, and the rest is in the acceptance tests.
	elsewhere := regexp.MustCompile(`^((scripts/with-cluster )?go test |(scripts/with-tool .* -- )?go run ./bench|scripts/release$|scripts/confirm-release |go generate )`)
	for _, block := range blocks(t, "sh") {
		for script := range strings.SplitSeq(strings.TrimSpace(block), "\n") {
			if !elsewhere.MatchString(script) && !strings.Contains(block, providerInstall) {
				output, err := shell(".", script)
				assert.NoError(t, err, "%s\n%s", script, output)
			}
		}
	}

	// A block of "shell" is for the reader's own repository, whose part the Flux example plays.
	own := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(own, "examples", "flux"), os.DirFS("examples/flux")))
	testgit.Commit(t, own)
	for _, block := range blocks(t, "shell") {
		if strings.HasPrefix(block, "morphcheck ") {
			output, err := shell(own, "git update-ref refs/remotes/origin/main HEAD\n"+block, "XDG_CACHE_HOME="+t.TempDir())
			assert.NoError(t, err, "%s\n%s", block, output)
		}
	}
}

// providerInstall marks the block that installs the provider.
const providerInstall = ".terraform.d/plugins"

// anchors returns those that GitHub gives a page's headings.
func anchors(page string) (found []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(page, -1) {
		words := regexp.MustCompile(`[^\w\- ]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		found = append(found, strings.ReplaceAll(words, " ", "-"))
	}
	return found
}

func TestLinksLeadSomewhere(t *testing.T) {
	texts := pages(t)
	for name, text := range texts {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(text, -1) {
			target := name
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(name), link[1])
			}
			_, err := os.Stat(target)
			assert.NoError(t, err, name)
			if link[2] != "" {
				assert.Contains(t, anchors(texts[target]), link[2], "%s links to %s", name, link[0])
			}
		}
	}
}

func TestEveryCodeHasACauseAndAFix(t *testing.T) {
	page := pages(t)[filepath.Join("docs", "diagnostics.md")]
	for _, info := range check.Codes() {
		assert.Regexp(t, "(?m)^\\| `"+string(info.Code)+"` \\| .+ \\| .+ \\|$", page)
	}
}
