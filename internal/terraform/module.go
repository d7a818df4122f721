package terraform

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// IsSource reports whether a file's name is that of Terraform code.
func IsSource(name string) bool {
	extension := filepath.Ext(strings.TrimSuffix(name, ".json"))
	return extension == ".tf" || extension == ".tofu"
}

// A module is the code of one folder.
type module struct {
	dir string // absolute
	// named holds the blocks by the name that refers to them, such as "var.size".
	named                            map[string]*block
	blocks                           []*block
	configuresProvider, hasVariables bool
	reads                            map[string]map[string]bool
}

// A block is one top-level block, or one local.
type block struct {
	name, kind string
	labels     []string
	file       string // absolute
	pos        tree.Pos
	attributes map[string]hclsyntax.Expression
	// readers are the expressions in it, at any depth, that may read files.
	readers []hclsyntax.Expression
	// A variable's type is nil if it has none.
	typeExpr hcl.Expression
	ty       cty.Type
	defaults *typeexpr.Defaults
	// repeated is set if the module defines the name twice, which Terraform refuses.
	repeated bool
}

func (b *block) literal(name string) cty.Value {
	if expr := b.attributes[name]; expr != nil {
		switch expr := expr.(type) {
		case *hclsyntax.LiteralValueExpr:
			return expr.Val
		case *hclsyntax.TemplateExpr:
			if expr.IsStringLiteral() {
				return expr.Parts[0].(*hclsyntax.LiteralValueExpr).Val
			}
		}
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

func (b *block) is(flag string, truth bool) bool {
	v := b.literal(flag)
	return v.RawEquals(cty.BoolVal(truth)) || truth && v.RawEquals(cty.StringVal("true"))
}

// localSource returns the folder that a module block calls, if it is a local one.
func (b *block) localSource() (string, bool) {
	source := b.literal("source")
	if b.kind != "module" || source.Type() != cty.String {
		return "", false
	}
	path := strings.ReplaceAll(source.AsString(), `\`, "/")
	return path, path == "." || path == ".." || strings.HasPrefix(path, "./") || strings.HasPrefix(path, "../")
}

func (l *Loader) module(dir string) *module {
	if target, err := filepath.EvalSymlinks(dir); err == nil { // so that a link cannot hide a cycle
		if m := l.modules[target]; m != nil {
			return m
		}
		m := l.parseModule(dir)
		l.modules[target] = m
		return m
	}
	return nil
}

// sourcesIn returns the files of a module, sorted.
func (l *Loader) sourcesIn(dir string) []string {
	entries, _ := os.ReadDir(dir) // a folder that cannot be listed has no code
	paths := map[string]bool{}
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		_, given := l.options.Names[path]
		if IsSource(name) && (given || !strings.HasPrefix(name, ".")) && yamljson.IsFile(os.DirFS(dir), name, entry) {
			if paths[path] = true; entry.Type()&os.ModeSymlink != 0 {
				target, _ := filepath.EvalSymlinks(path) // it was just found to be a file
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

func (l *Loader) parseModule(dir string) *module {
	m := &module{dir: dir, named: map[string]*block{}, reads: map[string]map[string]bool{modulePath: {modulePath: true}}}
	var overrides []*block
	for _, file := range l.parseFiles(l.sourcesIn(dir)...) {
		stem, _ := splitExtension(filepath.Base(file.absolute))
		for _, b := range l.blocksOf(file) {
			if stem == "override" || strings.HasSuffix(stem, "_override") {
				overrides = append(overrides, b)
			} else {
				m.add(b)
			}
		}
	}
	for _, b := range overrides {
		if base := m.named[b.name]; base != nil {
			maps.Copy(base.attributes, b.attributes)
			base.readers, base.typeExpr = append(base.readers, b.readers...), cmp.Or(b.typeExpr, base.typeExpr)
		} else {
			m.add(b)
		}
	}
	for _, b := range m.blocks {
		l.declare(b)
	}
	return m
}

func (m *module) add(b *block) {
	m.configuresProvider = m.configuresProvider || b.kind == "provider"
	m.hasVariables = m.hasVariables || b.kind == "variable"
	m.blocks = append(m.blocks, b)
	if first := m.named[b.name]; first != nil {
		first.repeated = true
		return
	}
	m.named[b.name] = b
}

// declare reads a variable's type, and keeps a sensitive default out of excerpts.
func (l *Loader) declare(b *block) {
	b.ty = cty.DynamicPseudoType
	if b.typeExpr != nil {
		if ty, defaults, problems := typeexpr.TypeConstraintWithDefaults(b.typeExpr); !problems.HasErrors() {
			b.ty, b.defaults = ty, defaults
		}
	}
	if fallback := b.attributes["default"]; fallback != nil && b.isSensitive() {
		l.conceal(fallback.Range())
	}
}

func (b *block) isSensitive() bool { return b.is("sensitive", true) || b.is("ephemeral", true) }

func topLevelSchema() *hcl.BodySchema {
	one, two := []string{"name"}, []string{"type", "name"}
	return &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "locals"}, {Type: "variable", LabelNames: one}, {Type: "output", LabelNames: one}, {Type: "module", LabelNames: one},
		{Type: "provider", LabelNames: one}, {Type: "resource", LabelNames: two}, {Type: "data", LabelNames: two},
	}}
}

func (l *Loader) blocksOf(file parsedFile) []*block {
	var content *hcl.BodyContent
	if l.problemOf(file) == nil {
		content, _, file.problems = file.body.PartialContent(topLevelSchema())
	}
	if problem := l.problemOf(file); problem != nil {
		if isTemplateOfCode(file, problem.Position.Line) {
			problem.Severity, problem.Help = diag.Warning, "it looks like a template of code; check what it renders, and leave it out with --exclude"
		}
		l.broken[file.absolute] = *problem
		return nil
	}
	mayRead := strings.Contains(file.text.text, "file")
	var blocks []*block
	for _, parsed := range content.Blocks {
		attributes, _ := parsed.Body.JustAttributes() // it only complains of nested blocks
		names := slices.Sorted(maps.Keys(attributes))
		if parsed.Type == "locals" {
			for _, name := range names {
				expr := l.native(attributes[name].Expr, true)
				blocks = append(blocks, &block{name: "local." + name, kind: "local", file: file.absolute, pos: l.pos(attributes[name].NameRange),
					attributes: map[string]hclsyntax.Expression{"value": expr}, readers: appendReaders(nil, expr)})
			}
			continue
		}
		b := &block{name: blockName(parsed), kind: parsed.Type, labels: parsed.Labels, file: file.absolute,
			pos: l.pos(parsed.DefRange), attributes: map[string]hclsyntax.Expression{}}
		for _, name := range names {
			expr := l.native(attributes[name].Expr, b.kind != "variable")
			if !b.isOpaque() || name == "count" || name == "for_each" {
				b.attributes[name] = expr
			}
			if mayRead {
				b.readers = appendReaders(b.readers, expr)
			}
		}
		if ty := attributes["type"]; ty != nil && b.kind == "variable" {
			b.typeExpr = ty.Expr
		}
		if native, isNative := parsed.Body.(*hclsyntax.Body); isNative && mayRead {
			b.readers = appendNestedReaders(b.readers, native)
		}
		blocks = append(blocks, b)
	}
	return blocks
}

var templateTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{%.*%\}|<%.*%>|\{\{[^=]*\}\}`) })

// isTemplateOfCode tells the input of a project generator by a tag on the line that fails.
func isTemplateOfCode(file parsedFile, failingLine int) bool {
	start := newGrid(file.text.text).offsetOf(tree.Pos{Line: int32(failingLine), Column: 1})
	line, _, _ := strings.Cut(file.text.text[start:], "\n")
	return templateTag().MatchString(line)
}

// isOpaque reports whether a block's arguments are of no use without its provider.
func (b *block) isOpaque() bool {
	return (b.kind == "resource" || b.kind == "data") && !isManifest(b) && !b.isLocalData()
}

func blockName(b *hcl.Block) string {
	switch labels := strings.Join(b.Labels, "."); b.Type {
	case "resource":
		return labels
	case "variable":
		return "var." + labels
	default:
		return b.Type + "." + labels
	}
}
