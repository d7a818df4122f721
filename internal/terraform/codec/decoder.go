package codec

import (
	"slices"
	"sort"
	"strings"

	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// stepsPerElement is what it costs to parse and convert one.
const stepsPerElement = 2

// A decoder turns the tree of one text into a value.
type decoder struct {
	budget *limits.Budget
	// text is without its unknown lines, and grid holds it with its holes masked.
	text      *partial.Value
	mask      partial.Mask
	grid      *grid
	omissions []omission
	opened    map[*tree.Value]bool
	// computed is set if some of the text was put in from other values.
	computed bool
}

// An omission is a place where unknown lines were taken out of the text.
type omission struct{ offset, indent int }

func newDecoder(budget *limits.Budget, text *partial.Value, mask partial.Mask) *decoder {
	d := &decoder{budget: budget, text: text, mask: mask, opened: map[*tree.Value]bool{}, computed: text.SourcesIn(0, len(text.Text())) != nil}
	if text.HasUnknown() {
		d.omitUnknownLines(text)
	}
	d.grid = newGrid(mask.Hide(d.text.Text()))
	return d
}

func (d *decoder) omitUnknownLines(text *partial.Value) {
	var kept []*partial.Value
	from, length := 0, 0
	omit := func(start, end, indent int) {
		kept = append(kept, text.Slice(from, start))
		length += start - from
		d.omissions = append(d.omissions, omission{length, indent})
		from = end
	}
	for _, line := range text.Lines() {
		if strings.TrimSpace(partial.WithoutHoles(line.Text())) == "" && !strings.Contains(line.Text(), partial.Gap) {
			omit(line.From, line.To, line.Indent())
			continue
		}
		for at := line.From; ; at = from {
			found := strings.Index(text.Text()[at:line.To], partial.Gap)
			if found < 0 {
				break
			}
			omit(at+found, at+found+len(partial.Gap), 0)
		}
	}
	d.text = partial.Concat(append(kept, text.Slice(from, len(text.Text()))), text.Pos())
	d.text = d.text.Placed(d.text.Spans(), text)
}

// openAt marks what the omitted lines may have continued: the last value above
// them, and each collection around it that is indented far enough.
func (d *decoder) openAt(node *tree.Value, missing omission) {
	for node.Len() > 0 {
		d.opened[node] = d.opened[node] || int(startOfPart(node, 0).Column) > missing.indent
		last := sort.Search(node.Len(), func(i int) bool { return d.grid.offsetOf(startOfPart(node, i)) >= missing.offset }) - 1
		switch {
		case last < 0:
			return
		case node.Kind() == tree.List:
			node = node.Items()[last]
		default:
			node = node.Fields()[last].Value
		}
	}
	if node.Kind() != tree.List && node.Kind() != tree.Object {
		first := d.grid.text[d.grid.offsetOf(node.Pos()):]
		d.opened[node] = node.IsNull() || strings.HasPrefix(first, "|") || strings.HasPrefix(first, ">")
	}
}

func startOfPart(collection *tree.Value, i int) tree.Pos {
	if collection.Kind() == tree.List {
		return collection.Items()[i].Pos()
	}
	return collection.Fields()[i].Pos
}

// endOfPart returns the offset before which an item or a field ends, where that is needed.
func (d *decoder) endOfPart(collection *tree.Value, i, endOfCollection int) int {
	if !d.computed || i+1 == collection.Len() {
		return endOfCollection
	}
	return d.grid.offsetOf(startOfPart(collection, i+1))
}

// locate maps a place in the text to its source. An object and its first key
// start at the same place, and encoded text has a span for each.
func (d *decoder) locate(pos tree.Pos, outermost bool) tree.Pos {
	offset, spans := d.grid.offsetOf(pos), d.text.Spans()
	if outermost {
		if i := sort.Search(len(spans), func(i int) bool { return spans[i].Offset >= offset }); i < len(spans) && spans[i].Offset == offset {
			return spans[i].Pos
		}
	}
	return d.text.SpanAt(offset).Pos
}

// value converts a node whose text ends before an offset.
func (d *decoder) value(node *tree.Value, end int) *partial.Value {
	pos := d.locate(node.Pos(), node.Len() > 0)
	switch {
	case !d.budget.Spend(stepsPerElement):
		return partial.Null(pos)
	case node.Kind() == tree.Object:
		return d.object(node, pos, end)
	case node.Kind() == tree.List:
		return d.list(node, pos, end)
	case d.opened[node] || node.IsUnknown() || d.text.HasUnknown() && partial.HasHoles(d.mask.Restore(node.Text())):
		return d.withSources(partial.Unknown(pos, d.text.Cause()), node, end)
	}
	return d.withSources(partial.FromScalar(node, pos), node, end)
}

func (d *decoder) withSources(scalar *partial.Value, node *tree.Value, end int) *partial.Value {
	if d.computed {
		start := d.grid.offsetOf(node.Pos())
		scalar = scalar.WithSources(d.text.SourcesIn(start, max(end, start+1)))
	}
	if node.IsSensitive() {
		return scalar.AsSensitive()
	}
	return scalar
}

func (d *decoder) object(node *tree.Value, pos tree.Pos, end int) *partial.Value {
	fields := make([]partial.Field, node.Len())
	for i, f := range node.Fields() {
		fields[i] = partial.NewField(d.mask.Restore(f.Key), d.locate(f.Pos, false), d.value(f.Value, d.endOfPart(node, i, end)))
		fields[i].SensitiveKey = d.text.IsSensitive() && d.isSensitiveKey(f)
	}
	if d.opened[node] {
		fields = append(fields, partial.OtherFields(pos, d.text.Cause()))
	}
	return partial.Object(fields, pos)
}

func (d *decoder) list(node *tree.Value, pos tree.Pos, end int) *partial.Value {
	items := make([]*partial.Value, node.Len())
	for i, item := range node.Items() {
		if items[i] = d.value(item, d.endOfPart(node, i, end)); items[i].IsUnknown() && d.mask.Restore(item.Text()) == someItems {
			items[i] = partial.Optional(items[i].Pos(), d.text.Cause())
		}
	}
	if d.opened[node] {
		items = append(items, partial.Optional(pos, d.text.Cause()))
	}
	return partial.List(items, pos)
}

// isSensitiveKey reports whether a sensitive value was put into a key.
func (d *decoder) isSensitiveKey(f tree.Field) bool {
	start := min(d.grid.offsetOf(f.Pos), len(d.grid.text))
	spans := d.text.AppendSpans(nil, start, min(start+len(f.Key)+1, len(d.grid.text)), 0)
	return slices.ContainsFunc(spans, func(s partial.Span) bool { return s.Sensitive })
}
