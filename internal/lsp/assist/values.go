package assist

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// ChartFiles are the texts that describe a chart's values. Either may be empty.
type ChartFiles struct {
	Values, Schema []byte
	// Subcharts has each by the key under which its values stand.
	Subcharts map[string]ChartFiles
}

// mostNodes bounds a schema whose references multiply.
const mostNodes = 200_000

// ValuesSchema returns what a chart's values.schema.json says of its values, with the
// keys, the defaults and the comments of its values.yaml where the schema has none.
func ValuesSchema(chart ChartFiles) *kinds.Node {
	reader := valuesReader{lines: strings.Split(string(chart.Values), "\n"), built: map[[2]*tree.Value]*kinds.Node{}}
	reader.root, _ = yamljson.ParseJSON("", chart.Schema)
	var defaults *tree.Value
	for document := range yamljson.Split("", chart.Values) {
		value, _ := document.Parse()
		defaults = cmp.Or(defaults, value)
	}
	root := reader.node(reader.root, defaults)
	for key, subchart := range chart.Subcharts {
		addMissing(root, kinds.Property{Name: key, Node: ValuesSchema(subchart)}, 0)
	}
	slices.SortFunc(root.Properties, func(a, b kinds.Property) int { return strings.Compare(a.Name, b.Name) })
	return root
}

// addMissing lays a subchart's values below what its parent says of them.
func addMissing(node *kinds.Node, property kinds.Property, depth int) {
	const deepest = 8
	own := propertyOf(node, property.Name)
	if own == nil {
		node.Properties = append(node.Properties, property)
		return
	}
	own.Description = cmp.Or(descriptionOf(own), descriptionOf(&property))
	for i := 0; depth < deepest && i < len(property.Node.Properties); i++ {
		addMissing(own.Node, property.Node.Properties[i], depth+1)
	}
}

type valuesReader struct {
	root  *tree.Value
	lines []string
	built map[[2]*tree.Value]*kinds.Node
}

var (
	shapeOfType = map[string]kinds.Shape{"boolean": kinds.Bool, "integer": kinds.Integer, "number": kinds.Number,
		"string": kinds.String, "array": kinds.List, "object": kinds.Object}
	shapeOfValue = map[tree.Kind]kinds.Shape{tree.Bool: kinds.Bool, tree.Number: kinds.Number, tree.String: kinds.String,
		tree.List: kinds.List, tree.Object: kinds.Object}
)

func (r *valuesReader) node(schema, value *tree.Value) *kinds.Node {
	if known := r.built[[2]*tree.Value{schema, value}]; known != nil {
		return known
	}
	node := &kinds.Node{}
	if len(r.built) > mostNodes {
		return node
	}
	r.built[[2]*tree.Value{schema, value}] = node
	declared := map[string]bool{}
	for _, part := range r.parts(schema) {
		for _, name := range append(part.Get("type").Strings(), part.Get("type").Text()) {
			node.Shape = cmp.Or(node.Shape, shapeOfType[name])
		}
		node.Description = cmp.Or(node.Description, part.Get("description").Text(), part.Get("title").Text())
		node.Default = cmp.Or(node.Default, part.Get("default"))
		if node.Required == nil && schema.Get("anyOf") == nil && schema.Get("oneOf") == nil {
			node.Required = part.Get("required").Strings()
		}
		node.Enum = append(node.Enum, part.Get("enum").Items()...)
		if items := part.Get("items"); items.Kind() == tree.Object && node.Items == nil {
			node.Items = r.node(items, nil)
		}
		if values := part.Get("additionalProperties"); values.Kind() == tree.Object && node.Values == nil {
			node.Values = r.node(values, nil)
		}
		for _, field := range part.Get("properties").Fields() {
			if !declared[field.Key] {
				declared[field.Key] = true
				node.Properties = append(node.Properties, kinds.Property{Name: field.Key, Node: r.node(field.Value, value.Get(field.Key))})
			}
		}
	}
	r.addDefaults(node, value, declared)
	return node
}

func (r *valuesReader) addDefaults(node *kinds.Node, value *tree.Value, declared map[string]bool) {
	node.Shape = cmp.Or(node.Shape, shapeOfValue[value.Kind()])
	if _, isWhole := value.Int(); isWhole && node.Shape == kinds.Number && node.Description == "" {
		node.Shape = kinds.Integer
	}
	if value != nil && len(value.Fields()) == 0 {
		node.Default = value
	}
	if node.Items == nil && len(value.Items()) > 0 {
		node.Items = r.node(nil, value.Items()[0])
	}
	for _, field := range value.Fields() {
		if !declared[field.Key] {
			node.Properties = append(node.Properties, kinds.Property{Name: field.Key, Node: r.node(nil, field.Value)})
		}
	}
	places := map[string]tree.Pos{}
	for _, field := range value.Fields() {
		places[field.Key] = field.Pos
	}
	for i, property := range node.Properties {
		if place, written := places[property.Name]; written && property.Node.Description == "" {
			node.Properties[i].Description = r.commentAbove(place)
		}
	}
}

// parts returns a schema with those that it refers to or combines.
func (r *valuesReader) parts(schema *tree.Value) []*tree.Value {
	const mostParts = 100
	parts := []*tree.Value{schema}
	for i := 0; i < len(parts) && i < mostParts; i++ {
		more := slices.Concat(parts[i].Get("allOf").Items(), parts[i].Get("anyOf").Items(), parts[i].Get("oneOf").Items())
		if pointer, isLocal := strings.CutPrefix(parts[i].Get("$ref").Text(), "#"); isLocal {
			more = append(more, r.root.Dig(strings.Split(pointer, "/")[1:]...))
		}
		for _, part := range more[:min(len(more), mostParts)] {
			if !slices.Contains(parts, part) {
				parts = append(parts, part)
			}
		}
	}
	return parts
}

// commentStart matches what helm-docs and Bitnami's generator put before a description.
var commentStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^#+ ?(-- ?|@param +\S+ +)?`) })

func (r *valuesReader) commentAbove(key tree.Pos) string {
	var comment []string
	if key.Line < 1 || int(key.Line) > len(r.lines) || yamljson.Indent([]byte(r.lines[key.Line-1])) != int(key.Column)-1 {
		return "" // the comment is that of the line's first key
	}
	for _, line := range slices.Backward(r.lines[:key.Line-1]) {
		text := strings.TrimSpace(line)
		if !strings.HasPrefix(text, "#") || yamljson.Indent([]byte(line)) >= int(key.Column) {
			break
		}
		comment = append(comment, commentStart().ReplaceAllString(text, ""))
	}
	slices.Reverse(comment)
	return strings.TrimSpace(strings.Join(comment, "\n"))
}
