package rules

import (
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/features"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// Required reports whether a field of a built-in kind must be set wherever its parent
// is, whatever else the object holds. The path has an index for each list on the way.
//
// It asks the rules themselves, about an object in which all is unknown but that the field is absent.
func Required(kind *kinds.Kind, path diag.Path) bool {
	if len(path) == 0 {
		return false
	}
	path = slices.Clone(path)
	for i, step := range path {
		if _, isIndex := step.Index(); isIndex {
			path[i] = diag.Index(0)
		}
	}
	object := lacking(kind.Root, path)
	c := findings.New(object)
	allOn, _ := features.Parse("AllAlpha=true,AllBeta=true") // so that no field is dropped
	CheckCreate(c, object, kind, allOn)
	return slices.ContainsFunc(c.Diagnostics(), func(d diag.Diagnostic) bool {
		return d.Code == diag.CodeRequired && slices.Equal(d.Path, path)
	})
}

func lacking(node *kinds.Node, path diag.Path) *tree.Value {
	key, isKey := path[0].Key()
	if !isKey && len(path) == 1 {
		return tree.NewUnknown(tree.Pos{})
	}
	if !isKey {
		return tree.NewList([]*tree.Value{lacking(node.Item(), path[1:])}, tree.Pos{})
	}
	var fields []tree.Field
	for name := range node.PropertyNames() {
		if name != key {
			fields = append(fields, tree.Field{Key: name, Value: tree.NewUnknown(tree.Pos{})})
		}
	}
	if len(path) > 1 {
		fields = append(fields, tree.Field{Key: key, Value: lacking(node.Field(key), path[1:])})
	}
	return tree.NewObject(fields, tree.Pos{})
}

// Immutable reports whether an update may not change a field of a built-in kind, or
// the field that holds it. The limit, which may be empty, follows the word "immutable"
// in a sentence: "once it is set".
func Immutable(kind *kinds.Kind, path diag.Path) (limit string, found bool) {
	if !kind.Builtin {
		return "", false
	}
	var limits []string
	for _, r := range allTables().updates[kind.Root.Definition] {
		if !fieldpath.Keys(strings.Split(r.field, ".")...).Covers(path) || fieldpath.AnyCovers(r.exceptions, path) ||
			slices.ContainsFunc(r.exceptions, func(exception fieldpath.Pattern) bool { return leadsTo(path, exception) }) ||
			!r.isIn(kind.Minor) {
			continue
		}
		if r.limit == "" {
			return "", true
		}
		limits = append(limits, r.limit)
	}
	return strings.Join(limits, ", and then "), limits != nil
}

// leadsTo reports whether a path is above what a pattern names.
func leadsTo(path diag.Path, pattern fieldpath.Pattern) bool {
	return len(path) < len(pattern) && pattern[:len(path)].Covers(path)
}
