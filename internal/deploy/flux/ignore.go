package flux

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/morphcheck/morphcheck/internal/deploy"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// What a source leaves out of its artifact unless it is told otherwise.
const (
	gitFiles     = ".git/ .gitignore .gitmodules .gitattributes"
	defaultFiles = `*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip .github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml
		.drone.yml cloudbuild.yaml codeship-services.yml codeship-steps.yml .goreleaser.yml .goreleaser.yaml .sops.yaml .flux.yaml`
)

var (
	gitPatterns     = sync.OnceValue(func() []pattern { return parsePatterns("", strings.Fields(gitFiles)) })
	defaultPatterns = sync.OnceValue(func() []pattern { return parsePatterns("", strings.Fields(gitFiles+" "+defaultFiles)) })
)

// A pattern is one line in gitignore's syntax, as a glob from the root of the source.
type pattern struct {
	glob string
	// literal is a text that each match holds, which rules out most paths at less cost.
	literal               string
	isNegated, onlyFolder bool
}

func parsePatterns(folder string, lines []string) (patterns []pattern) {
	for _, line := range lines {
		line = strings.TrimRight(line, " \t\r")
		if line == "" || line[0] == '#' {
			continue
		}
		var p pattern
		line, p.isNegated = strings.CutPrefix(line, "!")
		if line, p.onlyFolder = strings.CutSuffix(line, "/"); !strings.Contains(line, "/") {
			line = "**/" + line
		}
		p.glob = strings.TrimPrefix(path.Join(folder, line), "/")
		p.literal = path.Base(p.glob)
		p.literal = p.literal[strings.LastIndexAny(p.literal, `*?]}\`)+1:]
		patterns = append(patterns, p)
	}
	return patterns
}

// matches reports whether the pattern takes a file, or a folder above it.
func (p pattern) matches(relative string) bool {
	if !strings.Contains(relative, p.literal) {
		return false
	}
	if p.onlyFolder {
		relative = path.Dir(relative)
	}
	for ; relative != "."; relative = path.Dir(relative) {
		if doublestar.MatchUnvalidated(p.glob, relative) {
			return true
		}
	}
	return false
}

// ignore is the files that a source hides. It is for one goroutine.
type ignore struct {
	files deploy.Source
	// before come before the patterns of .sourceignore files, and after come after them.
	before, after []pattern
	byFolder      map[string][]pattern
}

// newIgnore takes a source's spec.ignore, which replaces the defaults.
func newIgnore(files deploy.Source, own *tree.Value) *ignore {
	i := &ignore{files: files, before: gitPatterns(), byFolder: map[string][]pattern{}}
	if i.after = parsePatterns("", strings.Split(own.Text(), "\n")); own.IsNull() {
		i.before = defaultPatterns()
	}
	return i
}

// written returns the patterns of the .sourceignore files at and above a folder.
func (i *ignore) written(folder string) []pattern {
	patterns, isKnown := i.byFolder[folder]
	if !isKnown {
		if folder != "." {
			patterns = i.written(path.Dir(folder))
		}
		text, _ := i.files.Workspace.Text(filepath.Join(i.files.Root, folder, ".sourceignore")) // most folders have none
		patterns = slices.Concat(patterns, parsePatterns(folder, strings.Split(string(text), "\n")))
		i.byFolder[folder] = patterns
	}
	return patterns
}

// hides reports whether a file is not in the artifact. The last pattern that takes it decides.
func (i *ignore) hides(file string) bool {
	hidden, _ := i.decide(file)
	return hidden
}

// certainlyHides leaves out what only the defaults hide in a source with patterns
// of its own, since source-controller then drops the defaults in some versions.
func (i *ignore) certainlyHides(file string) bool {
	hidden, isCertain := i.decide(file)
	return hidden && isCertain
}

func (i *ignore) decide(file string) (hidden, isCertain bool) {
	relative := i.files.Relative(file)
	if !filepath.IsLocal(relative) {
		return false, true
	}
	own := slices.Concat(i.written(path.Dir(relative)), i.after)
	for n, p := range slices.Backward(slices.Concat(i.before, own)) {
		if p.matches(relative) {
			return !p.isNegated, n >= len(i.before) || len(own) == 0
		}
	}
	return false, true
}
