package terraform

import (
	"slices"
	"sort"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// A parser reads text that starts at line 1, column 1.
type parser func(text string) (*tree.Value, diag.List)

func parseJSON(text string) (*tree.Value, diag.List) {
	if hasHoles(text) { // a bare hole is no JSON, but it is YAML
		return yamljson.YAMLDecode(text)
	}
	return yamljson.ParseJSON("", []byte(text))
}

// parseAsKubectl reads the first document that is not empty, which is all that
// the providers read.
func parseAsKubectl(text string) (first *tree.Value, found diag.List) {
	for document := range yamljson.Split("", []byte(text)) {
		parsed, problems := document.Parse()
		switch {
		case first == nil:
			if first, found = parsed, problems; problems.HasErrors() {
				return nil, problems
			}
		case parsed != nil || problems.HasErrors():
			return first, append(found, diag.Diagnostic{Severity: diag.Warning, Code: diag.CodeTerraform, Position: document.Start.Position(),
				Message: "only the first document is applied, and the text from here on is dropped",
				Help:    "split the text with the data source kubectl_file_documents"})
		}
	}
	return first, found
}

// decode parses a string into a value whose positions are in the files that the
// string came from. The warnings are the reader's.
func (r *run) decode(text *value, parse parser, pos tree.Pos) (*value, diag.List) {
	switch {
	case text.isUnknown():
		return unknownFrom(pos, text), nil
	case text.kind != tree.String:
		return r.fail(pos, "%s is not text that can be decoded", text.noun()), nil
	case !r.spend(len(text.text) / bytesPerStep):
		return r.exhausted(pos), nil
	}
	d := newDecoder(text)
	parsed, found := parse(d.text.text)
	for i := range found {
		found[i].Position = d.locate(tree.Pos{Line: int32(found[i].Position.Line), Column: int32(found[i].Position.Column)}, false).Position()
	}
	switch {
	case text.has(vague) && found.HasErrors():
		return d.text.identityOnly(because(pos, "the text cannot be parsed while parts of it are unknown"), pos), nil
	case found.HasErrors():
		r.failures++
		return newUnknown(pos, &cause{Diagnostic: found[0]}), nil
	case parsed.IsNull() && text.has(vague):
		return unknownFrom(pos, text), nil
	case parsed == nil:
		return r.fail(pos, "the text holds no document"), nil
	}
	for _, missing := range d.omissions {
		d.openAt(parsed, missing)
	}
	v := d.value(parsed)
	if text.has(vague | sensitive) {
		found = nil // unknown keys look alike, and a path may show a secret
	}
	return v.derivedFrom(text), found
}

type decoder struct {
	text      *value
	grid      *grid
	omissions []omission
	opened    map[*tree.Value]bool
}

// An omission is a place where unknown lines were taken out of the text.
type omission struct{ offset, indent int }

func newDecoder(text *value) *decoder {
	d := &decoder{text: text, opened: map[*tree.Value]bool{}}
	if text.has(vague) {
		var kept []*value
		from, length := 0, 0
		omit := func(start, end, indent int) {
			kept = append(kept, text.slice(from, start))
			length += start - from
			d.omissions = append(d.omissions, omission{length, indent})
			from = end
		}
		for _, l := range text.lines(0, len(text.text)) {
			if strings.Trim(l.text(), hole+gap+" ") == "" && !strings.Contains(l.text(), gap) {
				omit(l.from, l.to, l.indent())
				continue
			}
			for at := l.from; ; at = from {
				found := strings.Index(text.text[at:l.to], gap)
				if found < 0 {
					break
				}
				omit(at+found, at+found+len(gap), 0)
			}
		}
		d.text = concatenated(append(kept, text.slice(from, len(text.text))), text.pos)
		d.text.cause = text.cause
	}
	d.grid = newGrid(d.text.text)
	return d
}

// openAt marks what the omitted lines may have continued: the last value above
// them, and each collection around it that is indented far enough.
func (d *decoder) openAt(node *tree.Value, missing omission) {
	for node != nil {
		var starts func(i int) tree.Pos
		switch node.Kind() {
		case tree.Object:
			starts = func(i int) tree.Pos { return node.Fields()[i].Pos }
		case tree.List:
			starts = func(i int) tree.Pos { return node.Items()[i].Pos() }
		default:
			first := d.text.text[d.grid.offsetOf(node.Pos()):]
			d.opened[node] = node.IsNull() || strings.HasPrefix(first, "|") || strings.HasPrefix(first, ">")
			return
		}
		if node.Len() == 0 {
			return
		}
		d.opened[node] = d.opened[node] || int(starts(0).Column) > missing.indent
		last := sort.Search(node.Len(), func(i int) bool { return d.grid.offsetOf(starts(i)) >= missing.offset }) - 1
		switch {
		case last < 0:
			return
		case node.Kind() == tree.List:
			node = node.Items()[last]
		default:
			node = node.Fields()[last].Value
		}
	}
}

// locate maps a place in the text to its source. An object and its first key
// start at the same place, and encoded text has a span for each.
func (d *decoder) locate(pos tree.Pos, outermost bool) tree.Pos {
	offset, spans := d.grid.offsetOf(pos), d.text.spans
	if i := sort.Search(len(spans), func(i int) bool { return spans[i].offset >= offset }); outermost && i < len(spans) && spans[i].offset == offset {
		return spans[i].pos
	}
	return d.text.spanAt(offset).pos
}

func (d *decoder) value(node *tree.Value) *value {
	pos := d.locate(node.Pos(), node.Len() > 0)
	switch node.Kind() {
	case tree.Object:
		fields := make([]field, 0, node.Len())
		for _, f := range node.Fields() {
			key := f.Key
			if d.text.has(sensitive) && d.isSecret(f) {
				key = hole
			}
			fields = append(fields, newField(key, d.locate(f.Pos, false), d.value(f.Value)))
		}
		if d.opened[node] {
			fields = append(fields, field{key: hole, pos: pos, value: newOptional(pos, d.text.cause)})
		}
		return newObject(fields, pos)
	case tree.List:
		items := make([]*value, node.Len())
		for i, item := range node.Items() {
			if items[i] = d.value(item); item.Text() == someItems {
				items[i] = newOptional(items[i].pos, d.text.cause)
			}
		}
		if d.opened[node] {
			items = append(items, newOptional(pos, d.text.cause))
		}
		return newList(items, pos)
	}
	switch {
	case d.opened[node] || node.IsUnknown() || hasHoles(node.Text()):
		return unknownFrom(pos, d.text)
	case node.Kind() == tree.String:
		return newString(node.Text(), pos)
	case node.Kind() == tree.Number:
		return newNumber(cty.NumberVal(node.BigFloat()), pos)
	case node.Kind() == tree.Bool:
		return newBool(node.IsTrue(), pos)
	}
	return newNull(pos)
}

// isSecret reports whether a sensitive value was interpolated into a key.
func (d *decoder) isSecret(f tree.Field) bool {
	start := min(d.grid.offsetOf(f.Pos), len(d.text.text))
	spans := d.text.appendSpans(nil, start, min(start+len(f.Key)+1, len(d.text.text)), 0)
	return slices.ContainsFunc(spans, func(s span) bool { return s.secret })
}

// identityOnly returns an unknown for text that cannot be decoded. Its kind can
// often still be told, from the least indented lines that name one.
func (v *value) identityOnly(why *cause, pos tree.Pos) *value {
	if v.cause.isReported() {
		return unknownFrom(pos, v)
	}
	why.identity = map[string]string{}
	least := len(v.text)
	for _, l := range v.lines(0, len(v.text)) {
		if !strings.HasPrefix(l.text(), "apiVersion:") && !strings.HasPrefix(l.text(), "kind:") || l.indent() > least {
			continue
		}
		if l.indent() < least {
			clear(why.identity)
			least = l.indent()
		}
		parsed, _ := yamljson.YAMLDecode(l.text())
		for _, f := range parsed.Fields() {
			if why.identity[f.Key] == "" && !hasHoles(f.Value.Text()) {
				why.identity[f.Key] = f.Value.Text()
			}
		}
	}
	return newUnknown(pos, why)
}

// documents splits a stream of YAML, and drops the documents that are empty.
func (r *run) documents(text *value, pos tree.Pos) *value {
	if text.kind != tree.String {
		return unknownFrom(pos, text)
	}
	var items []*value
	start, offset, open := 0, 0, false
	cut := func(end, next int) {
		document := text.slice(start, end)
		isContent := func(l line) bool { return l.text()[0] != '#' && strings.Trim(l.text(), hole+gap) != "" }
		if lines := document.lines(0, len(document.text)); slices.ContainsFunc(lines, isContent) {
			items = append(items, document.trimmed())
		} else {
			open = open || slices.ContainsFunc(lines, func(l line) bool { return l.text()[0] != '#' })
		}
		start = next
	}
	for line := range strings.Lines(text.text) {
		if content := strings.TrimLeft(line, gap); strings.HasPrefix(content, "---") {
			cut(offset+len(line)-len(content), offset+len(line))
		}
		offset += len(line)
	}
	cut(offset, offset)
	switch {
	case !r.spend(offset / bytesPerStep):
		return r.exhausted(pos)
	case open && len(items) == 0:
		return unknownFrom(pos, text)
	case open:
		items = append(items, newOptional(pos, text.cause))
	}
	return newList(items, pos)
}

func (c *call) decodeAll() *value {
	return c.documents(c.args[0], c.pos).mapParts(func(document *value) *value {
		if document.optional {
			return document
		}
		v, _ := c.decode(document, parseAsKubectl, c.pos)
		return v
	})
}
