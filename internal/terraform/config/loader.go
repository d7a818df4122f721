// Package config turns the files of a folder into the blocks of a module, as
// Terraform and OpenTofu merge them, and reads files of variables. It evaluates
// nothing, and answers only what can be told from the code as it is written.
package config

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/terraform/files"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/syntax"
)

// IsSource reports whether a file's name is that of Terraform code.
func IsSource(name string) bool {
	extension := filepath.Ext(strings.TrimSuffix(name, ".json"))
	return extension == ".tf" || extension == ".tofu"
}

// A Loader reads each module once.
type Loader struct {
	Store  *files.Store
	Parser *syntax.Parser

	modules map[string]*Module
	// linked holds the files of code that links in modules point to.
	linked map[string]bool
	broken map[string]diag.Diagnostic
	remote map[string]bool
	// nodes counts the expressions that the modules keep.
	nodes int
}

// NewLoader returns a loader that reads from a store.
func NewLoader(store *files.Store) *Loader {
	return &Loader{Store: store, Parser: syntax.NewParser(store),
		modules: map[string]*Module{}, linked: map[string]bool{}, broken: map[string]diag.Diagnostic{}, remote: map[string]bool{}}
}

// Module returns the module in an absolute folder, or nil if there is no such folder.
func (l *Loader) Module(dir string) *Module {
	target, err := l.Store.FS.Resolve(dir) // so that a link cannot hide a cycle
	if err != nil {
		return nil
	}
	if l.modules[target] == nil {
		l.modules[target] = l.parseModule(dir)
	}
	return l.modules[target]
}

// Callee returns the local module that a block calls, or nil.
func (l *Loader) Callee(caller *Module, b *Block) *Module {
	source, isLocal := b.LocalSource()
	if !isLocal {
		if b.Kind == Call {
			l.NoteRemote(b.Pos.Position())
		}
		return nil
	}
	callee, found := caller.callees[b]
	if !found {
		callee = l.Module(filepath.Join(caller.Dir, filepath.FromSlash(source)))
		caller.callees[b] = callee
	}
	return callee
}

// NoteRemote records a place that calls a module which is not read.
func (l *Loader) NoteRemote(at diag.Position) { l.remote[at.String()] = true }

// Remote returns those places, sorted.
func (l *Loader) Remote() []string { return slices.Sorted(maps.Keys(l.remote)) }

// Broken returns why files could not be parsed, by absolute path.
func (l *Loader) Broken() map[string]diag.Diagnostic { return maps.Clone(l.broken) }

// NoteBroken adds to Broken a file that is no module's, unless it is there already.
func (l *Loader) NoteBroken(absolute string, problem diag.Diagnostic) {
	if _, noted := l.broken[absolute]; !noted {
		l.broken[absolute] = problem
	}
}

// IsLinkedTo reports whether a file of code, as positions name it, runs in other folders through links to it.
func (l *Loader) IsLinkedTo(name string) bool {
	if len(l.linked) == 0 {
		return false
	}
	dir, base := filepath.Split(l.Store.Absolute(name))
	dir, _ = l.Store.FS.Resolve(dir)
	return l.linked[filepath.Join(dir, base)]
}

// sourcesIn returns the files of a module, sorted. It keeps a dangling link or a
// named pipe, which then cannot be read.
func (l *Loader) sourcesIn(dir string) []string {
	entries, _ := l.Store.FS.ReadDir(dir) // a folder that cannot be listed has no code
	paths := map[string]bool{}
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		if !IsSource(name) || strings.HasPrefix(name, ".") && !l.Store.IsGiven(path) || l.Store.FS.IsDir(path) {
			continue
		}
		if paths[path] = true; entry.Type()&fs.ModeSymlink != 0 {
			if target, err := l.Store.FS.Resolve(path); err == nil {
				l.linked[target] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(paths)), func(path string) bool {
		stem, extension := splitExtension(path)
		return strings.HasPrefix(extension, ".tf") && paths[stem+".tofu"+strings.TrimPrefix(extension, ".tf")]
	})
}

// splitExtension takes ".tf.json" for one extension.
func splitExtension(path string) (stem, extension string) {
	stem = strings.TrimSuffix(path, ".json")
	stem = strings.TrimSuffix(stem, filepath.Ext(stem))
	return stem, path[len(stem):]
}

func (l *Loader) parseModule(dir string) *Module {
	m := newModule(dir)
	var overrides []*Block
	paths := l.sourcesIn(dir)
	if l.nodes > limits.CodeNodes && len(paths) > 0 {
		l.broken[paths[0]] = diag.Diagnostic{Severity: diag.Error, Code: diag.CodeTerraform, Position: diag.Position{File: l.Store.Name(paths[0]), Line: 1, Column: 1},
			Message: fmt.Sprintf("the module is not read, since those before it have more than the limit of %d expressions", limits.CodeNodes),
			Help:    "check fewer root modules in one run"}
		return m
	}
	for _, file := range l.Parser.Files(paths...) {
		blocks := fileReader{l.Parser, file, m}.blocks()
		if file.Problem != nil {
			l.broken[file.Absolute] = asReported(file)
		}
		if stem, _ := splitExtension(filepath.Base(file.Absolute)); stem == "override" || strings.HasSuffix(stem, "_override") {
			overrides = append(overrides, blocks...)
		} else {
			m.add(blocks...)
		}
	}
	for _, b := range overrides {
		l.override(m, b)
	}
	for _, b := range m.Blocks {
		b.declareType()
		l.hideDefault(b)
		l.nodes += b.countNodes()
	}
	return m
}

func (l *Loader) override(m *Module, b *Block) {
	base := m.Named[b.Name]
	if base == nil {
		m.add(b)
		return
	}
	l.hideDefault(base)
	maps.Copy(base.Attributes, b.Attributes)
	if base.Body != nil {
		base.Body.override(b.Body)
	}
	base.Effects, base.Secrets = append(base.Effects, b.Effects...), append(base.Secrets, b.Secrets...)
	base.typeExpr = cmp.Or(b.typeExpr, base.typeExpr)
}

func (l *Loader) hideDefault(b *Block) {
	if fallback := b.Attributes["default"]; fallback != nil && b.IsSensitive() {
		l.Parser.Hide(fallback.Range())
	}
}

var templateTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{%.*%\}|<%.*%>|\{\{[^=]*\}\}`) })

// asReported only warns of the input of a project generator, which has a tag on the line that fails.
func asReported(file *syntax.File) diag.Diagnostic {
	problem, number := *file.Problem, 0
	for line := range strings.Lines(file.Text) {
		if number++; number == problem.Position.Line && templateTag().MatchString(line) {
			problem.Severity, problem.Help = diag.Warning, "it looks like a template of code; check what it renders, and leave it out with --exclude"
		}
	}
	return problem
}
