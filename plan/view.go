package plan

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
)

// view is what the object attribute shows, by sensitive_fields and object_fields.
type view struct {
	sensitive []fieldpath.Pattern
	// selection is nil for the whole object.
	selection []fieldpath.Pattern
}

func newView(config State) (view, diag.List) {
	sensitive, found := parsePaths("sensitive_fields", config.SensitiveFields)
	v := view{sensitive: sensitive}
	for _, identity := range identityFields {
		if path := identity.Example(); fieldpath.AnyCovers(sensitive, path) {
			found = append(found, argumentError("sensitive_fields", "cannot hide "+path.String()+", which identifies the object"))
		}
	}
	if config.ObjectFields != nil {
		selection, problems := parsePaths("object_fields", config.ObjectFields)
		v.selection, found = slices.Concat(identityFields, selection), append(found, problems...)
	}
	return v, found
}

// reveals reports whether a configuration may show what the prior state does not hold.
func reveals(prior, config State) bool {
	lacks := func(texts []string) func(string) bool {
		return func(text string) bool { return !slices.Contains(texts, text) }
	}
	return slices.ContainsFunc(prior.SensitiveFields, lacks(config.SensitiveFields)) ||
		prior.ObjectFields != nil && (config.ObjectFields == nil || slices.ContainsFunc(config.ObjectFields, lacks(prior.ObjectFields)))
}

// checkPaths refuses a path that the kind cannot have, which would hide or show nothing.
func (v view) checkPaths(root *kinds.Node) diag.List {
	var found diag.List
	for argument, patterns := range map[string][]fieldpath.Pattern{"sensitive_fields": v.sensitive, "object_fields": v.selection} {
		for _, pattern := range patterns {
			if fault := faultOf(pattern, root); fault != "" {
				found = append(found, argumentError(argument, pattern.Example().String()+": "+fault))
			}
		}
	}
	return found
}

// faultOf says why no value of a schema is at a path, or returns "".
func faultOf(pattern fieldpath.Pattern, node *kinds.Node) string {
	if len(pattern) == 0 || node == nil || node.Shape == kinds.Any {
		return ""
	}
	next := pattern[0]
	_, notIndex := strconv.Atoi(next.Text)
	switch {
	case node.Shape == kinds.List && (next.Every || notIndex == nil):
		return faultOf(pattern[1:], node.Items)
	case node.Shape == kinds.List:
		return fmt.Sprintf("a list has no field %s; put [*] or an index before it", tree.Quote(next.Text))
	case node.Shape != kinds.Object:
		return fmt.Sprintf("%s has no field %s", node.Shape.Noun(), tree.Quote(next.Text))
	}
	for _, property := range node.Properties {
		if rest, matches := pattern.Next(diag.Key(property.Name)); matches && !next.Every {
			return faultOf(rest, property.Node)
		}
	}
	if next.Every || node.PreserveUnknown || node.Values != nil { // a key may have dots, so what follows is not told apart
		return ""
	}
	if name := suggest.Closest(next.Text, node.PropertyNames()); name != "" {
		return fmt.Sprintf("unknown field %s; did you mean %q?", tree.Quote(next.Text), name)
	}
	return "unknown field " + tree.Quote(next.Text)
}

// hides reports whether the object attribute lacks the value at a path of a manifest's object.
func (v view) hides(manifest *tree.Value, path diag.Path) bool {
	return isSecret(manifest) && fieldpath.Keys("data").Covers(path) || fieldpath.AnyCovers(v.sensitive, path) ||
		v.selection != nil && !fieldpath.AnyCovers(v.selection, path)
}

func (v view) withoutSensitive(object *tree.Value) *tree.Value {
	for _, pattern := range v.sensitive {
		object = pattern.Replace(object, func(*tree.Value) *tree.Value { return tree.NewNull(tree.Pos{}) })
	}
	return object
}

// touchesSensitive reports whether the value at a path is sensitive, or holds a part that is.
func (v view) touchesSensitive(path diag.Path) bool {
	return slices.ContainsFunc(v.sensitive, func(pattern fieldpath.Pattern) bool {
		matches := true
		for i := 0; matches && i < len(path) && len(pattern) > 0; i++ {
			pattern, matches = pattern.Next(path[i])
		}
		return matches
	})
}

// status returns a typed status without its sensitive fields.
func (v view) status(status tftypes.Value) tftypes.Value {
	for _, pattern := range v.sensitive {
		if rest, matches := pattern.Next(diag.Key("status")); matches {
			status = blanked(status, rest)
		}
	}
	return status
}

// project returns what the object attribute holds of a typed object, which may be planned.
func (v view) project(object tftypes.Value, root *kinds.Node) tftypes.Value {
	for _, pattern := range v.sensitive {
		object = blanked(object, pattern)
	}
	if v.selection != nil {
		object = selected(object, v.selection, root)
	}
	return object
}

func itemsOf(value tftypes.Value) ([]tftypes.Value, bool) {
	var items []tftypes.Value
	isList := isSet(value) && value.IsKnown() && value.As(&items) == nil
	return items, isList
}

// blanked drops the entries of maps that a pattern names, and makes any other value null.
func blanked(value tftypes.Value, pattern fieldpath.Pattern) tftypes.Value {
	if len(pattern) == 0 {
		return tftypes.NewValue(value.Type(), nil)
	}
	if items, isList := itemsOf(value); isList {
		items = slices.Clone(items)
		for i, item := range items {
			if rest, matches := pattern.Next(diag.Index(i)); matches {
				items[i] = blanked(item, rest)
			}
		}
		return tftypes.NewValue(value.Type(), items)
	}
	entries := maps.Clone(attributesOf(value))
	if len(entries) == 0 {
		return value
	}
	for key, entry := range entries {
		if rest, matches := pattern.Next(diag.Key(key)); matches && len(rest) == 0 && value.Type().Is(tftypes.Map{}) {
			delete(entries, key)
		} else if matches {
			entries[key] = blanked(entry, rest)
		}
	}
	return tftypes.NewValue(value.Type(), entries)
}

// selected keeps only what patterns name, in the type too, which is most of a state's size.
// A list keeps all its items, each with its keys, so that a later plan can tell them apart.
func selected(value tftypes.Value, patterns []fieldpath.Pattern, node *kinds.Node) tftypes.Value {
	if slices.ContainsFunc(patterns, func(pattern fieldpath.Pattern) bool { return len(pattern) == 0 }) {
		return value
	}
	below := func(step diag.Step) (rests []fieldpath.Pattern) {
		for _, pattern := range patterns {
			if rest, matches := pattern.Next(step); matches {
				rests = append(rests, rest)
			}
		}
		return rests
	}
	if items, isList := itemsOf(value); isList {
		kept := make([]tftypes.Value, len(items))
		for i, item := range items {
			rests := below(diag.Index(i))
			for k := 0; node.IsKeyed() && k < len(node.ListKeys); k++ {
				rests = append(rests, fieldpath.Keys(node.ListKeys[k]))
			}
			kept[i] = selected(item, rests, node.Item())
		}
		return tfvalue.TupleOf(kept)
	}
	switch entries, kept := attributesOf(value), map[string]tftypes.Value{}; {
	case !value.IsKnown():
		return unknownValue()
	case entries == nil:
		return tftypes.NewValue(tftypes.DynamicPseudoType, nil)
	default:
		for key, entry := range entries {
			if rests := below(diag.Key(key)); rests != nil {
				kept[key] = selected(entry, rests, node.Field(key))
			}
		}
		return tfvalue.ObjectOf(kept)
	}
}
