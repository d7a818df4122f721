package helm

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/render/plain"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// readOutput makes resources of what helm has printed.
func (c *chart) readOutput(output []byte, start tree.Pos) {
	templates, current := map[string]*template{}, &template{start: start}
	for document := range yamljson.Split(c.name, output) {
		// A later document of a file in crds/ has no comment of its own.
		if name := plain.TemplateOf(document); name != "" {
			if templates[name] == nil {
				templates[name] = c.template(name, start)
			}
			current = templates[name]
		}
		c.resources = append(c.resources, current.resources(document)...)
	}
}

// template is a file that helm has rendered. That of a packed subchart has no text.
type template struct {
	// name is helm's, which starts with the name of the chart.
	name  string
	start tree.Pos
	text  []byte
	// byKey has the numbers of the lines that start alike, and actions those that are only an action.
	byKey   map[string][]int32
	actions []int32
	lines   *source.Lines
}

func (c *chart) template(name string, chartFile tree.Pos) *template {
	_, path, _ := strings.Cut(name, "/")
	t := &template{name: name, start: chartFile, byKey: map[string][]int32{}}
	if filepath.IsLocal(path) {
		t.text = c.read(path)
	}
	if len(t.text) == 0 {
		return t
	}
	t.start = render.Start(filepath.Join(c.name, filepath.FromSlash(path)))
	t.lines = source.LinesAt(t.text, t.start)
	var number int32
	for line := range bytes.Lines(t.text) {
		number++
		if !bytes.HasPrefix(bytes.TrimLeft(line, " -"), []byte("{{")) {
			t.byKey[keyOf(line)] = append(t.byKey[keyOf(line)], number)
		} else if !isControl(line) {
			t.actions = append(t.actions, number)
		}
	}
	return t
}

// keyOf returns a line up to its key's colon, with its indentation.
func keyOf(line []byte) string {
	key, _, _ := bytes.Cut(line, []byte(":"))
	return string(bytes.TrimRight(key, " \r\n"))
}

// isControl reports whether a line's action prints nothing.
func isControl(line []byte) bool {
	words := strings.Fields(strings.TrimLeft(string(line), " -{"))
	return len(words) == 0 || slices.Contains([]string{"if", "else", "end", "with", "range", "define"}, strings.TrimRight(words[0], "-}")) ||
		strings.HasPrefix(words[0], "/*") || len(words) > 1 && words[1] == ":="
}

func (t *template) resources(document yamljson.Document) []render.Resource {
	place := t.placer(document)
	value, found := source.Parse(document)
	for i, problem := range found {
		found[i].Position = place(tree.Pos{Line: int32(problem.Position.Line), Column: int32(problem.Position.Column)}).Position()
	}
	if found.HasErrors() {
		return []render.Resource{{Pos: t.start, Template: t.name, Found: found}}
	} else if value.IsNull() {
		return nil
	}
	var resources []render.Resource
	for _, item := range yamljson.Flatten(render.Moved(value, place), found) {
		resources = append(resources, render.Resource{Pos: item.Value.Pos(), Template: t.name, Value: item.Value, Found: item.Warnings, Lines: t.lines,
			Excerpts: func() *source.Lines {
				if source.Conceal(item.Value).IsSensitive() || source.LooksSecret(t.text) {
					return nil
				}
				return t.lines
			}})
	}
	return resources
}

// placer maps the lines of a rendered document to the template. Helm keeps no such map, so a
// line is taken to come from the next one that starts alike, or else from the next action.
func (t *template) placer(document yamljson.Document) func(tree.Pos) tree.Pos {
	var places []tree.Pos // with no column where the rendered one holds
	last := int32(0)
	for line := range bytes.Lines(document.Text) {
		place := tree.Pos{File: t.start.File, Line: max(last, 1), Column: 1}
		alike, indent := t.byKey[keyOf(line)], len(line)-len(bytes.TrimLeft(line, " "))
		next, _ := slices.BinarySearch(alike, last+1)
		action, _ := slices.BinarySearch(t.actions, last)
		switch {
		case len(bytes.TrimSpace(line)) == 0 || line[indent] == '#':
		case next < len(alike) && !t.leavesBlock(last, alike[next], indent):
			last = alike[next]
			place.Line, place.Column = last, 0
		case next > 0 && !t.leavesBlock(alike[next-1], last, indent): // a loop goes round again
			last = alike[next-1]
			place.Line, place.Column = last, 0
		case t.hasAction(last):
		case action < len(t.actions):
			place.Line = t.actions[action]
		}
		places = append(places, place)
	}
	return func(pos tree.Pos) tree.Pos {
		i := int(pos.Line - document.Start.Line)
		if t.lines == nil || i < 0 || i >= len(places) {
			return t.start
		}
		place := places[i]
		if place.Column == 0 {
			place.Column = pos.Column
		}
		return place
	}
}

// leavesBlock reports whether a key that is indented less stands between two lines, so that they have different parents.
func (t *template) leavesBlock(from, to int32, indent int) bool {
	const farthest = 500
	if to-from > farthest {
		return indent > 0
	}
	for number := from + 1; number < to; number++ {
		line, _ := t.lines.Line(*t.start.File, int(number))
		text := bytes.TrimLeft(line, " ")
		if len(text) > 0 && text[0] != '#' && text[0] != '{' && text[0] != '-' && len(line)-len(text) < indent {
			return true
		}
	}
	return false
}

// hasAction reports whether a line's value is a block that an action prints, as in "resources: {{- toYaml . | nindent 4 }}".
func (t *template) hasAction(number int32) bool {
	line, _ := t.lines.Line(*t.start.File, int(number))
	return bytes.Contains(line, []byte("indent"))
}
