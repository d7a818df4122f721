// Package plain is the renderer for YAML and JSON as kubectl reads it, from a file
// or a pipe. It takes every file that no other renderer has claimed.
package plain

import (
	"bytes"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// batchSize is the amount of text that is worth a hand-over to another core.
const batchSize = 16 << 10

// longestTemplateName bounds a "# Source:" comment, which every result of its document repeats.
const longestTemplateName = 300

// manifestLine tells by its look that text which cannot be parsed was meant as a manifest.
var manifestLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(^[ \t]*["']?|[{,]\s*")(apiVersion|kind)["']?[ \t]*:`)
})

func looksLikeManifests(text []byte) bool {
	const longestSearched = 1 << 20 // a pattern is slow on more
	if len(text) > longestSearched {
		return bytes.Contains(text, []byte("apiVersion")) || bytes.Contains(text, []byte("kind:"))
	}
	return manifestLine().Match(text) && !isJinjaTemplate(text)
}

// Renderer reads manifests.
type Renderer struct {
	// Unpack, if set, recognises a document that is no manifest but holds some, such as a Terraform plan.
	Unpack func(document *tree.Value) ([]render.Resource, bool)
	// Arrays reads the items of a top-level array as resources, which kubectl refuses.
	Arrays bool

	sendsAll bool
}

// Claim takes all that is left.
func (r *Renderer) Claim(files *render.Files) ([]*render.Unit, error) {
	var units []*render.Unit
	for file := range files.Unclaimed() {
		file.IsClaimed, units = true, append(units, r.Unit(file))
	}
	return units, nil
}

// buffers hold the text of files that are only searched.
var buffers = sync.Pool{New: func() any { return new(yamljson.Buffer) }}

// Unit returns the unit of one file, which keeps nothing of it in memory.
func (r *Renderer) Unit(file *render.File) *render.Unit {
	unit := &render.Unit{File: file, Split: func(submit func(render.Batch)) error { return r.split(file, submit) }}
	if file.Path != "" {
		unit.Folder = filepath.Dir(file.Path)
	}
	unit.Mentions = func(word string) bool {
		buffer := buffers.Get().(*yamljson.Buffer)
		defer buffers.Put(buffer)
		text, _ := file.Read(buffer) // an unreadable file fails when its turn comes
		return render.Mentions(text, word)
	}
	unit.CRDs = func() ([]*tree.Value, []load.File) {
		return nil, []load.File{{Name: file.Name, Read: file.Read, Fallback: true}}
	}
	return unit
}

// Resources reads a file of a workspace.
func Resources(files *workspace.Workspace, path string) []render.Resource {
	return new(Renderer).resources(files, path)
}

// Sent is Resources for a file that a deployer sends as it is. So no look or mark
// excuses it: neither that of a Jinja template, nor kustomize's local-config.
func Sent(files *workspace.Workspace, path string) []render.Resource {
	return (&Renderer{sendsAll: true}).resources(files, path)
}

func (r *Renderer) resources(files *workspace.Workspace, path string) []render.Resource {
	file := &render.File{Name: files.Name(path), Named: r.sendsAll, Read: func(*yamljson.Buffer) ([]byte, error) { return files.Text(path) }}
	var resources []render.Resource
	if err := r.split(file, func(batch render.Batch) { resources = append(resources, batch()...) }); err != nil {
		resources = append(resources, render.Failure(diag.CodeSyntax, render.Start(file.Name), "cannot read the file: "+source.Cause(err).Error()))
	}
	for i := range resources {
		resources[i].Sources, resources[i].WarnIfRepeated = []string{files.Origin(path)}, false
		resources[i] = resources[i].WithLines(files.Lines())
	}
	return resources
}

// split submits a file's documents.
func (r *Renderer) split(file *render.File, submit func(render.Batch)) error {
	text, err := file.Read(new(yamljson.Buffer))
	if errors.Is(err, yamljson.ErrTooLarge) {
		submit(func() []render.Resource {
			return []render.Resource{render.Failure(diag.CodeSyntax, render.Start(file.Name), "the file is "+err.Error())}
		})
		return nil
	} else if err != nil {
		return err
	}
	open := &openFile{Renderer: r, file: file, text: text, lines: source.LinesAt(text, render.Start(file.Name))}
	var batch []yamljson.Document
	size := 0
	flush := func() {
		documents := batch
		submit(func() []render.Resource {
			resources := make([]render.Resource, 0, len(documents))
			for _, document := range documents {
				resources = open.read(resources, document)
			}
			return resources
		})
		batch, size = nil, 0
	}
	for document := range yamljson.Split(file.Name, text) {
		batch = append(batch, document)
		if size += len(document.Text) + 1; size >= batchSize {
			flush()
		}
	}
	if len(batch) > 0 {
		flush()
	}
	return nil
}

// openFile is a file whose documents are being read.
type openFile struct {
	*Renderer
	file  *render.File
	text  []byte
	lines *source.Lines

	// These are needed only for a document that is no resource.
	isMeant, hasManifest, looksSecret lazyAnswer
}

type lazyAnswer struct {
	once   sync.Once
	answer bool
}

func (l *lazyAnswer) get(ask func() bool) bool {
	l.once.Do(func() { l.answer = ask() })
	return l.answer
}

// read appends the resources of one document.
func (f *openFile) read(resources []render.Resource, document yamljson.Document) []render.Resource {
	value, found := source.Parse(document)
	if f.Unpack != nil {
		if unpacked, recognised := f.Unpack(value); recognised {
			return append(resources, unpacked...)
		}
	}
	items, found := f.items(value, found)
	switch {
	case found.HasErrors():
		if f.isMeant.get(func() bool { return f.file.Named || looksLikeManifests(f.text) }) {
			return append(resources, f.unreadable(document, found))
		}
	case len(items) > 0:
		return f.appendItems(resources, document, items)
	case !value.IsNull() && !yamljson.IsManifest(value) && OtherTool(value) == "" && f.hasManifest.get(f.findManifest):
		return append(resources, f.unreadable(document, diag.List{{Severity: diag.Error, Code: diag.CodeRequired, Position: value.Pos().Position(),
			Message: "this document is no resource, since it lacks apiVersion and kind, so kubectl refuses the file",
			Help:    `if it belongs to the resource before or after it, remove the "---" between them`}}))
	}
	return resources
}

func (f *openFile) items(value *tree.Value, found diag.List) ([]yamljson.Resource, diag.List) {
	if !f.Arrays || !slices.ContainsFunc(value.Items(), yamljson.IsManifest) {
		return yamljson.Resources(value, found)
	}
	var items []yamljson.Resource
	for _, item := range value.Items() {
		items = append(items, yamljson.Flatten(item, nil)...)
	}
	return items, nil
}

func (f *openFile) findManifest() bool {
	if !bytes.Contains(f.text, []byte("kind")) && !bytes.Contains(f.text, []byte("apiVersion")) {
		return false
	}
	for document := range yamljson.Split(f.file.Name, f.text) {
		if len(document.Text) == len(f.text) {
			break // the only document is the one in question
		}
		if value, _ := document.Parse(); yamljson.IsManifest(value) && OtherTool(value) == "" {
			return true
		}
	}
	return false
}

func (f *openFile) unreadable(document yamljson.Document, found diag.List) render.Resource {
	pos := document.Start
	pos.Line = int32(found[0].Position.Line)
	return render.Resource{Pos: pos, Found: found, Lines: f.lines, Excerpts: func() *source.Lines {
		if f.looksSecret.get(func() bool { return source.LooksSecret(f.text) }) {
			return nil
		}
		return source.LinesAt(document.Text, document.Start)
	}}
}

func (f *openFile) appendItems(resources []render.Resource, document yamljson.Document, items []yamljson.Resource) []render.Resource {
	var shown *source.Lines
	excerpts := func() *source.Lines {
		if shown == nil {
			shown = source.LinesOfResources(document, items)
		}
		return shown
	}
	template := TemplateOf(document)
	for _, item := range items {
		resource := render.Resource{Pos: item.Value.Pos(), Template: template, Value: item.Value, Found: item.Warnings,
			WarnIfRepeated: true, Lines: f.lines, Excerpts: excerpts}
		switch {
		case f.sendsAll:
		case isLocalConfig(item.Value):
			resource.Value, resource.Found, resource.WarnIfRepeated = nil, nil, false
			resource.Skip, resource.Reason = render.NotForCluster, "is marked "+localConfig+", so it is never applied"
		default:
			resource.Tool = OtherTool(item.Value)
			resource.WarnIfRepeated = resource.Tool == ""
		}
		resources = append(resources, resource)
	}
	return resources
}

// TemplateOf returns the Helm template that a "# Source:" comment at the top of a document names.
func TemplateOf(document yamljson.Document) string {
	for line := range bytes.Lines(document.Text) {
		if name, found := bytes.CutPrefix(line, []byte("# Source: ")); found {
			return tree.Shorten(string(bytes.TrimSpace(name)), longestTemplateName)
		}
		if line[0] != '#' && len(bytes.TrimSpace(line)) > 0 {
			break
		}
	}
	return ""
}
