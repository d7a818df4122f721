package diffview

import (
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Each change holds its path. So that their memory follows the size of a resource,
// what lies deeper than this is compared as one text, and sooner where the paths would add up.
const (
	deepestChange = 100
	mostSteps     = 8 << 20
)

// changes compares two resources. The paths of the result are fit to be shown.
func changes(before, after *check.Result) []diff.Change {
	was, is := written(before), written(after)
	var node *kinds.Node
	if before.Status == check.Valid && after.Status == check.Valid {
		was, is, node = withDefaults(was, before.Schema.Kind()), withDefaults(is, after.Schema.Kind()), after.Schema.Node()
	}
	depth := min(deepestChange, max(mostSteps/(countValues(was)+countValues(is)), 2))
	was, is = foldedBelow(was, depth), foldedBelow(is, depth)
	found := append(diff.Compare(was, is, node), reordered(was, is, node, nil)...)
	for i, change := range found {
		side := is
		if change.New == nil {
			side = was
		}
		if side.IsSensitive() {
			change.Path = source.RedactPath(side, after.Schema.Node(), change.Path)
		}
		found[i].Path = check.WithShortKeys(change.Path)
	}
	return found
}

// written keeps SOPS's ciphertext, whose change is the only sign that a value changed.
func written(resource *check.Result) *tree.Value {
	value := resource.Value
	if resource.Written != nil {
		value = resource.Written.Without("sops")
	}
	return source.Conceal(value)
}

func withDefaults(value *tree.Value, kind *kinds.Kind) *tree.Value {
	if kind.Scope == kinds.ClusterScoped {
		value = stored.EditMetadata(value, func(metadata *tree.Value) *tree.Value { return metadata.Without("namespace") })
	}
	return stored.Defaults(value, kind.Root)
}

func countValues(value *tree.Value) int {
	count := 1
	for _, item := range value.Items() {
		count += countValues(item)
	}
	for _, field := range value.Fields() {
		count += countValues(field.Value)
	}
	return count
}

// foldedBelow turns each list and object at a depth into its JSON.
func foldedBelow(value *tree.Value, depth int) *tree.Value {
	if depth == 0 && value.Len() > 0 {
		return tree.NewString(string(asJSON(value)), value.Pos()).Replacing(value)
	}
	value = value.MapItems(func(_ int, item *tree.Value) *tree.Value { return foldedBelow(item, depth-1) })
	return value.MapFields(func(field tree.Field) *tree.Value { return foldedBelow(field.Value, depth-1) })
}

// reordered finds a new order in the keyed lists where order has a meaning: a
// variable can refer only to earlier ones, and init containers run one by one.
func reordered(before, after *tree.Value, node *kinds.Node, path diag.Path) []diff.Change {
	if node == nil || before == nil {
		return nil
	}
	var found []diff.Change
	for _, field := range after.Fields() {
		found = append(found, reordered(before.Get(field.Key), field.Value, node.Field(field.Key), append(path, diag.Key(field.Key)))...)
	}
	if len(after.Items()) == 0 {
		return found
	}
	partners := diff.Pair(before.Items(), after.Items(), node)
	kept := slices.DeleteFunc(slices.Clone(partners), func(partner int) bool { return partner == diff.Unpaired })
	if last := path[len(path)-1]; (last == diag.Key("env") || last == diag.Key("initContainers")) && !slices.IsSorted(kept) {
		found = append(found, diff.Change{Path: slices.Clone(path), Old: namesOf(before), New: namesOf(after)})
	}
	for i, item := range after.Items() {
		found = append(found, reordered(diff.Item(before, partners[i]), item, node.Item(), append(path, diag.Index(i)))...)
	}
	return found
}

func namesOf(list *tree.Value) *tree.Value {
	return list.MapItems(func(_ int, item *tree.Value) *tree.Value {
		if name := item.Get("name"); name != nil {
			return name
		}
		return item
	})
}
