package chart

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/render/chart/engine"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// document is one YAML document of a template's output. Its positions count within its text.
type document struct {
	file *engine.File
	text []byte
	// line is the number of lines that come before it in the file.
	line int
	// index counts the file's documents, the empty ones too.
	index      int
	lineStarts func() []int32

	value *tree.Value
	found diag.List
}

// split cuts a file as Helm does: after each "---" that starts a line, even if a key follows at once.
func split(file *engine.File) (documents []*document) {
	if strings.HasSuffix(file.Name, "NOTES.txt") {
		return nil
	}
	text := file.Text
	start := len(text) - len(bytes.TrimLeft(text, " \t\r\n"))
	if bytes.HasPrefix(text[start:], []byte("---")) {
		start += len("---")
	}
	for line, counted := 0, 0; start < len(text); {
		end := len(text)
		if i := bytes.Index(text[start:], []byte("\n---")); i >= 0 {
			end = start + i + 1
		}
		if content := bytes.TrimLeft(text[start:end], " \t\r\n"); len(content) > 0 {
			start = end - len(content)
			line, counted = line+bytes.Count(text[counted:start], []byte("\n")), start
			documents = append(documents, &document{file: file, text: content, index: len(documents),
				lineStarts: sync.OnceValue(func() []int32 { return lineStarts(content) }),
				line:       line})
		}
		start = end + len("---")
	}
	return documents
}

func (d *document) parse() (value *tree.Value, found diag.List) {
	text := d.text
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(slices.Clip(text), '\n') // as Helm joins them, which a block scalar at the end shows
	}
	for parsed := range yamljson.Split("", text) {
		value, found = source.Parse(parsed)
		break
	}
	if !value.IsNull() && value.Kind() != tree.Object {
		return nil, diag.List{failure(value.Pos(), "it is no map")}
	}
	return value, found
}

// lineAt returns a line of the document, or nil.
func (d *document) lineAt(number int32) []byte {
	switch starts := d.lineStarts(); {
	case number < 1 || int(number) > len(starts):
		return nil
	case int(number) == len(starts):
		return d.text[starts[number-1]:]
	default:
		return d.text[starts[number-1]:starts[number]]
	}
}

// origin returns what printed a line of the document.
func (d *document) origin(line int32) engine.Origin {
	lines := d.file.Lines[:max(0, min(d.line+max(int(line), 1), len(d.file.Lines)))]
	for _, origin := range slices.Backward(lines) {
		if origin.Outer.Template != 0 {
			return origin
		}
	}
	return engine.Origin{}
}

// read parses the documents of a rendering. One that is no YAML fails it, as it fails Helm.
func (r *Result) read(rendered *rendering) { r.readBeside(rendered, &rendering{}) }

// readBeside is read, which does not parse again what is the same in another rendering.
func (r *Result) readBeside(rendered, other *rendering) {
	if rendered.Failure != nil {
		return
	}
	parsed := map[string][]*document{}
	for _, d := range other.documents {
		parsed[d.file.Name] = append(parsed[d.file.Name], d)
	}
	for i := range rendered.Files {
		for n, d := range split(&rendered.Files[i]) {
			twins := parsed[d.file.Name]
			if twin, has := slices.BinarySearchFunc(twins, n, func(d *document, n int) int { return d.index - n }); has && bytes.Equal(twins[twin].text, d.text) {
				d.value, d.found = twins[twin].value, twins[twin].found
			} else if d.value, d.found = d.parse(); d.found.HasErrors() {
				r.failToRead(rendered, d)
				return
			}
			if !d.value.IsNull() {
				rendered.documents = append(rendered.documents, d)
			}
		}
	}
}

func (r *Result) failToRead(rendered *rendering, d *document) {
	cause := d.found[slices.IndexFunc(d.found, func(found diag.Diagnostic) bool { return found.Severity == diag.Error })]
	unreadable := failure(r.placer(d)(posOf(cause.Position)), fmt.Sprintf("the output of %s cannot be read: %s", d.file.Name, cause.Message))
	unreadable.Help = cause.Help
	rendered.documents, rendered.unreadable, rendered.Failure = nil, &unreadable, &engine.Failure{Message: unreadable.Message}
}

// counterparts pairs documents with those of another rendering: within a file by their order, or by name if their number differs.
func (rendered *rendering) counterparts(other *rendering) map[*document]*document {
	byFile := func(documents []*document) map[string][]*document {
		files := map[string][]*document{}
		for _, d := range documents {
			files[d.file.Name] = append(files[d.file.Name], d)
		}
		return files
	}
	type identity struct{ kind, name string }
	identify := func(d *document) identity {
		return identity{d.value.Get("kind").Text(), d.value.Dig("metadata", "name").Literal()}
	}
	pairs, theirs := map[*document]*document{}, byFile(other.documents)
	for name, ours := range byFile(rendered.documents) {
		byIdentity := map[identity]*document{}
		for _, d := range theirs[name] {
			byIdentity[identify(d)] = d
		}
		for i, d := range ours {
			if pairs[d] = byIdentity[identify(d)]; len(ours) == len(theirs[name]) {
				pairs[d] = theirs[name][i]
			}
		}
	}
	return pairs
}

// hookEvents says of each event that Helm knows whether it is a test.
var hookEvents = map[string]bool{"pre-install": false, "post-install": false, "pre-upgrade": false, "post-upgrade": false,
	"pre-delete": false, "post-delete": false, "pre-rollback": false, "post-rollback": false, "test": true, "test-success": true}

// addDocument adds the objects of a document. Value is what is known of it, and other its second draw.
func (r *Result) addDocument(d *document, value, other *tree.Value) {
	prototype := Object{Template: d.file.Name, result: r, document: d}
	if events := d.value.Dig("metadata", "annotations", "helm.sh/hook"); events != nil {
		prototype.IsHook, prototype.IsTest = true, true
		for event := range strings.SplitSeq(events.Text(), ",") {
			isTest, isKnown := hookEvents[strings.ToLower(strings.TrimSpace(event))]
			if !isKnown {
				return // Helm drops it
			}
			prototype.IsTest = prototype.IsTest && isTest
		}
	}
	place := r.placer(d)
	firsts, seconds := yamljson.Flatten(d.value, nil), yamljson.Flatten(other, nil)
	for i, item := range yamljson.Flatten(moved(value, place), movedFindings(d.found, place)) {
		object := prototype
		object.Value, object.Found, object.item, object.Name = item.Value, item.Warnings, i, nameOf(item.Value)
		if name := item.Value.Dig("metadata", "name"); name.IsUnknown() && len(firsts) == len(seconds) && !r.values.IsSensitive() {
			object.Name = commonText(nameOf(firsts[i].Value), nameOf(seconds[i].Value))
		}
		r.Objects = append(r.Objects, &object)
	}
}

func nameOf(object *tree.Value) string {
	switch name := object.Dig("metadata", "name"); {
	case name.IsUnknown():
		return "(unknown)"
	case name.IsSensitive():
		return source.HiddenKey
	case name.IsNull():
		return ""
	default:
		return name.Literal()
	}
}

// addCRDs adds the objects in the crds/ of each enabled chart. They are no templates.
func (r *Result) addCRDs() {
	for _, enabled := range r.base.Charts {
		p := r.chart.parts[enabled.Number]
		for _, file := range p.Files {
			if strings.HasPrefix(file.Name, "crds/") && yamljson.HasManifestExtension(strings.ToLower(file.Name)) {
				r.addCRDFile(p, file.Name, enabled.Path+"/"+file.Name)
			}
		}
	}
}

func (r *Result) addCRDFile(p *part, name, shown string) {
	for parsed := range yamljson.Split(p.pathOf(name), p.files[name]) {
		value, found := source.Parse(parsed)
		if fallback := r.fallback(p); p.folder == "" {
			place := func(tree.Pos) tree.Pos { return fallback }
			value, found = moved(value, place), movedFindings(found, place)
		}
		if found.HasErrors() {
			for _, cause := range found {
				cause.Message = shown + ": " + cause.Message
				r.Found = append(r.Found, cause)
			}
		} else if !value.IsNull() {
			for _, item := range yamljson.Flatten(value, found) {
				r.Objects = append(r.Objects, &Object{Value: item.Value, Found: item.Warnings, Template: shown, Name: nameOf(item.Value), IsCRD: true, result: r})
			}
		}
	}
}
