package kustomize

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// markPrefix starts a key that is added to each resource and patch before
// kustomize sees it. The marks of a built resource name all that went into it.
const markPrefix = "morphcheck-mark-"

// file is a file that a kustomization lists, or a patch that is written in one.
type file struct {
	// path is empty for a patch in a kustomization. target is where it leads if it is a link.
	path, target, name string
	// isMadeUp is set if the workspace has no such file.
	isMadeUp bool
	bytes    func() ([]byte, error)
	read     func() *content
}

// paths returns those by which the workspace has the file.
func (f *file) paths() []string {
	if f.path == "" || f.isMadeUp {
		return nil
	}
	return slices.Compact([]string{f.path, f.target})
}

func madeUpFile(path, name string, read func() *content) *file {
	f := &file{path: path, name: name, isMadeUp: true, read: sync.OnceValue(read)}
	f.bytes = func() ([]byte, error) { return f.read().text, nil }
	return f
}

// content is a file read as YAML.
type content struct {
	text  []byte
	parts []*part
	// values counts those of all parts, and widest the entries of the largest list or object.
	values, widest int
	// largest is the size of the largest document.
	largest int
	// passed are the results of another renderer that do not go through kustomize.
	passed []render.Resource
	// fault is why it cannot be read.
	fault *diag.Diagnostic
}

// A part is a resource, a strategic merge patch, or an operation of a JSON patch.
type part struct {
	value    *tree.Value
	warnings diag.List
	// rendered is set if another renderer has made it.
	rendered *render.Resource
	// mark is empty if the text has no place for one. Operations share theirs.
	mark        string
	isOperation bool
	document    yamljson.Document
	// markAt is the offset in the file at which markText adds the mark.
	markAt   int
	markText string
}

// contentKey is that of a parsed file in the memo.
type contentKey struct {
	path, name string
	text       source.Digest
}

func (p *Project) file(path string) *file {
	path = p.workspace.Canonical(path)
	if known := p.files[path]; known != nil {
		return known
	}
	f := &file{path: path, target: p.workspace.Resolve(path), name: p.workspace.Name(path)}
	f.bytes = func() ([]byte, error) { return p.workspace.Read(path) }
	f.read = sync.OnceValue(func() *content {
		text, err := p.workspace.Text(path)
		if err != nil {
			return &content{fault: fault(render.Start(f.name), "cannot read the file: "+source.Cause(err).Error())}
		}
		return workspace.Remember(p.workspace.Memo, contentKey{path, f.name, source.DigestOf(text)}, func() *content {
			return parse(f.name, text, markOf(path, 0), nil)
		})
	})
	p.files[path] = f
	return f
}

// inline returns the YAML that a string holds, as the next entry of a kustomization.
func (p *Project) inline(k *kustomization, text *tree.Value) *file {
	f := &file{name: text.Pos().Position().File, bytes: func() ([]byte, error) { return []byte(text.Text()), nil }}
	mark := markOf(k.folder, len(k.entries))
	f.read = sync.OnceValue(func() *content {
		c := parse(f.name, []byte(text.Text()), mark, p.workspace.PlaceIn(text))
		for i := 0; text.IsSensitive() && i < len(c.parts); i++ {
			c.parts[i].value = c.parts[i].value.AsSensitive()
		}
		return c
	})
	return f
}

// markOf returns the mark of a file, or of one entry of a folder's kustomization. The same
// input always has the same marks, so that clusters and revisions can share a build.
func markOf(path string, entry int) string {
	return fmt.Sprintf("%s%.8x-%d", markPrefix, sha256.Sum256([]byte(path)), entry)
}

// parse reads text whose parts get marks that start alike. If the text stands inside another, place maps its positions.
func parse(name string, text []byte, mark string, place func(tree.Pos) tree.Pos) *content {
	c := &content{text: text}
	newMark := func() string { return mark + "-" + strconv.Itoa(len(c.parts)) }
	relocate := func(found *diag.Diagnostic) {
		if place != nil {
			found.Position = place(render.PosOf(found.Position)).Position()
		}
	}
	for document := range yamljson.Split(name, text) {
		c.largest = max(c.largest, len(document.Text))
		value, found := source.Parse(document)
		for i := range found {
			relocate(&found[i])
		}
		switch {
		case found.HasErrors():
			return &content{text: text, fault: &found[0]}
		case value.Kind() == tree.List && value.Len() > 0 && value.Items()[0].Get("op") != nil:
			mark := newMark()
			for _, operation := range value.Items() {
				c.parts = append(c.parts, &part{value: operation, mark: mark, isOperation: true, document: document})
			}
		case !value.IsNull():
			offsets := offsetFinder{document: document}
			for _, item := range yamljson.Flatten(value, found) {
				added := &part{value: item.Value, warnings: item.Warnings, document: document}
				added.findPlaceForMark(&offsets, newMark())
				c.parts = append(c.parts, added)
			}
		}
	}
	for _, added := range c.parts {
		if place != nil {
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
