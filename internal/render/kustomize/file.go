package kustomize

import (
	"bytes"
	"strconv"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// markPrefix starts a key that is added to each resource and patch before
// kustomize sees it. The marks of a built resource name all that went into it.
const markPrefix = "morphcheck-mark-"

// largestFile is far more than kustomize can build in the time that a check may take.
const largestFile = 64 << 20

// file is a file that a kustomization lists, or a patch that is written in one.
type file struct {
	// path is empty for a patch in a kustomization. target is where it leads if it is a link.
	path, target, name string
	// isInRun is set if the paths of the run cover it.
	isInRun bool
	bytes   func() ([]byte, error)
	read    func() *content
}

// content is a file read as YAML.
type content struct {
	text  []byte
	parts []*part
	// values counts those of all parts, and widest the entries of the largest list or object.
	values, widest int
	// fault is why it cannot be read.
	fault *diag.Diagnostic
}

// A part is a resource, a strategic merge patch, or an operation of a JSON patch.
type part struct {
	value    *tree.Value
	file     *file
	warnings diag.List
	// mark is empty if the text has no place for one. Operations share theirs.
	mark        string
	isOperation bool
	document    yamljson.Document
	// markAt is the offset in the file at which markText adds the mark.
	markAt   int
	markText string
}

func (p *project) file(path string) *file {
	path = p.canonical(path)
	if known := p.files[path]; known != nil {
		return known
	}
	f := &file{path: path, target: p.resolve(path), name: p.nameOf(path)}
	if own := p.ofRun()[path]; own != nil {
		f.isInRun = !p.run.Excludes(own.Absolute)
	}
	f.bytes = sync.OnceValues(func() ([]byte, error) { return p.fs.ReadFile(path, largestFile) })
	f.read = sync.OnceValue(func() *content {
		text, err := f.bytes()
		if err == nil {
			text, err = yamljson.Text(text)
		}
		if err != nil {
			return &content{fault: fault(render.Start(f.name), "cannot read the file: "+source.Cause(err).Error())}
		}
		return p.parse(f, text, func(pos tree.Pos) tree.Pos { return pos })
	})
	p.files[path] = f
	return f
}

// inline returns the YAML that a string of another file holds.
func (p *project) inline(holder *file, text *tree.Value) *file {
	f := &file{name: holder.name, isInRun: holder.isInRun, bytes: func() ([]byte, error) { return []byte(text.Text()), nil }}
	f.read = sync.OnceValue(func() *content { return p.parse(f, []byte(text.Text()), placeIn(holder.read().text, text)) })
	return f
}

// placeIn maps a position in a string to its file. Only a literal block keeps its lines.
func placeIn(holder []byte, text *tree.Value) func(tree.Pos) tree.Pos {
	at := text.Pos()
	lines := source.LinesAt(holder, render.Start(at.Position().File))
	header, _ := lines.Line(at.Position().File, int(at.Line))
	if runes := bytes.Runes(header); at.Column < 1 || int(at.Column) > len(runes) || runes[at.Column-1] != '|' {
		return func(tree.Pos) tree.Pos { return at }
	}
	inner := strings.Split(text.Text(), "\n")
	return func(pos tree.Pos) tree.Pos {
		line, exists := lines.Line(at.Position().File, int(at.Line+pos.Line))
		if !exists || pos.Line < 1 || int(pos.Line) > len(inner) {
			return at
		}
		indent := max(len(line)-len(strings.TrimRight(inner[pos.Line-1], " \t")), 0)
		return tree.Pos{File: at.File, Line: at.Line + pos.Line, Column: pos.Column + int32(indent)}
	}
}

func (p *project) newMark() string { return markPrefix + strconv.FormatInt(p.marks.Add(1), 10) }

func (p *project) parse(f *file, text []byte, place func(tree.Pos) tree.Pos) *content {
	c := &content{text: text}
	relocate := func(found *diag.Diagnostic) {
		found.Position = place(tree.Pos{File: &f.name, Line: int32(found.Position.Line), Column: int32(found.Position.Column)}).Position()
	}
	for document := range yamljson.Split(f.name, text) {
		value, found := source.Parse(document)
		for i := range found {
			relocate(&found[i])
		}
		switch {
		case found.HasErrors():
			return &content{text: text, fault: &found[0]}
		case value.Kind() == tree.List && value.Len() > 0 && value.Items()[0].Get("op") != nil:
			mark := p.newMark()
			for _, operation := range value.Items() {
				c.parts = append(c.parts, &part{value: operation, file: f, mark: mark, isOperation: true, document: document})
			}
		case !value.IsNull():
			offsets := offsetFinder{document: document}
			for _, item := range yamljson.Flatten(value, found) {
				added := &part{value: item.Value, file: f, warnings: item.Warnings, document: document}
				added.findPlaceForMark(&offsets, p.newMark())
				c.parts = append(c.parts, added)
			}
		}
	}
	for _, added := range c.parts {
		if f.path == "" {
			added.value = render.Moved(added.value, place)
		}
		added.value.Rewrite(func(inner *tree.Value) *tree.Value {
			c.values, c.widest = c.values+1, max(c.widest, inner.Len())
			return inner
		})
	}
	return c
}

// findPlaceForMark puts the mark in as text, so that kustomize reads all else just as it was written.
func (t *part) findPlaceForMark(offsets *offsetFinder, mark string) {
	text := t.document.Text
	start := offsets.of(t.value.Pos())
	if t.value.Len() == 0 || t.value.Kind() != tree.Object || start < 0 {
		return
	}
	if text[start] == '{' {
		t.mark, t.markAt, t.markText = mark, t.document.Offset+start+1, `"`+mark+`": 0, `
		return
	}
	key := t.value.Locate(diag.Path{diag.Key("kind")}, true)
	if at := offsets.of(key); at >= 0 && bytes.HasPrefix(bytes.TrimLeft(text[at:], `"'`), []byte("kind")) {
		t.mark, t.markAt, t.markText = mark, t.document.Offset+at, mark+": 0\n"+strings.Repeat(" ", int(key.Column)-1)
	}
}

// offsetFinder turns positions into offsets in a document. It only moves forward.
type offsetFinder struct {
	document     yamljson.Document
	offset       int
	line, column int32
}

// of returns -1 for a position that has been passed, such as that of an alias's anchor.
func (o *offsetFinder) of(pos tree.Pos) int {
	if o.line == 0 {
		o.line, o.column = o.document.Start.Line, o.document.Start.Column
	}
	for text := o.document.Text; o.offset < len(text); {
		if o.line > pos.Line || o.line == pos.Line && o.column >= pos.Column {
			break
		}
		if o.column++; text[o.offset] == '\n' {
			o.line, o.column = o.line+1, 1
		}
		for o.offset++; o.offset < len(text) && text[o.offset]&0xC0 == 0x80; { // the rest of a character
			o.offset++
		}
	}
	if o.line != pos.Line || o.column != pos.Column || o.offset == len(o.document.Text) {
		return -1
	}
	return o.offset
}

// isJSONPatch reports whether the content is one list of operations.
func (c *content) isJSONPatch() bool {
	return len(c.parts) > 0 && c.parts[0].isOperation && c.parts[0].document.Offset == c.parts[len(c.parts)-1].document.Offset
}

// marked returns the text with the mark of each part in it.
func (c *content) marked() []byte {
	if c.isJSONPatch() {
		add, _ := tree.FromGo(map[string]any{"op": "add", "path": "/" + c.parts[0].mark, "value": 0})
		return asJSON(tree.NewList(append(valuesOf(c.parts), add), tree.Pos{}))
	}
	var text []byte
	copied := 0
	for _, t := range c.parts {
		if t.markText != "" && t.markAt >= copied {
			text, copied = append(append(text, c.text[copied:t.markAt]...), t.markText...), t.markAt
		}
	}
	return append(text, c.text[copied:]...)
}

// firstParts returns the text of only so many parts. A List is not cut.
func (c *content) firstParts(count int) []byte {
	if c.isJSONPatch() {
		return asJSON(tree.NewList(valuesOf(c.parts[:count]), tree.Pos{}))
	}
	last := c.parts[count-1].document
	return c.text[:last.Offset+len(last.Text)]
}

func valuesOf(parts []*part) []*tree.Value {
	values := make([]*tree.Value, len(parts))
	for i, t := range parts {
		values[i] = t.value
	}
	return values
}

func fault(pos tree.Pos, message string) *diag.Diagnostic {
	return &render.Failure(diag.CodeKustomize, pos, message).Found[0]
}
