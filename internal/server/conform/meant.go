package conform

import (
	"strings"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// holder is an object, and the key by which the walk went into it.
type holder struct {
	value *tree.Value
	node  *kinds.Node
	key   string
}

// meaning guesses what an unknown field was meant to be: a misspelt name, or a
// field whose indentation slipped.
func (w *walker) meaning(key string, object *tree.Value, node *kinds.Node) (name, help string) {
	name = suggest.Closest(key, node.PropertyNames())
	if key == "true" || key == "false" {
		return name, "put the key in quotes: YAML reads yes, no, on, off, y and n as booleans"
	}
	if help = w.misplaced(key, object, node); help != "" && !suggest.IsTypo(key, name) {
		name = "" // an exact name nearby is likelier than a loose likeness here
	}
	return name, help
}

// misplaced looks one level up and one level down for a field of that name that the value fits.
func (w *walker) misplaced(key string, object *tree.Value, node *kinds.Node) string {
	takes := func(parent *kinds.Node) bool {
		property, value := parent.Property(key), object.Get(key)
		return property != nil && (value.IsNull() || value.IsUnknown() || property.Node.Shape.Fits(converted(value, property.Node)))
	}
	var written, absent []string
	for _, property := range node.Properties {
		place := tree.Quote(property.Name)
		if takes(property.Node.Item()) {
			place = "an item of " + place
		} else if !takes(property.Node) {
			continue
		}
		if object.Get(property.Name) != nil {
			written = append(written, place)
		} else if property.Name != "status" {
			absent = append(absent, place)
		}
	}
	down := func(places []string) string {
		return "move it one level down, into " + strings.Join(places, " or ") + ", which has such a field"
	}
	const mostPlaces = 3
	switch above := w.holder; {
	case takes(above.node) && above.value.Get(key) == nil:
		return "move it one level up, beside " + tree.Quote(above.key) + ", where there is such a field"
	case len(written) > 0:
		return down(written[:min(len(written), mostPlaces)])
	case len(absent) > 0 && len(absent) <= mostPlaces:
		return down(absent)
	case takes(above.node):
		return "it belongs one level up, beside " + tree.Quote(above.key) + ", where it is set already"
	}
	return ""
}
