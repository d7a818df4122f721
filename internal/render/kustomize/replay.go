package kustomize

import (
	"slices"
	"strconv"
	"strings"

	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// The functions here apply patches again, on trees that have positions. The result
// only says where each value was written, so it need not be exact: what is judged
// is always kustomize's own output.

// mergeKeys are the fields by which the items of Kubernetes' lists are merged.
var mergeKeys = [...]string{"mountPath", "devicePath", "containerPort", "port", "name", "ip", "topologyKey", "type", "uid"}

// identity returns what tells an item from the others of its list.
func identity(item *tree.Value) string {
	for _, key := range mergeKeys {
		if field := item.Get(key); field != nil && field.Len() == 0 {
			return key + "=" + field.Literal()
		}
	}
	return string(item.AppendIdentity(nil))
}

// merged applies a strategic merge patch. A list or an object stays where it was
// first written, since a field that it lacks belongs there, unless the patch removes one.
func merged(value, patch *tree.Value, mergesLists bool) *tree.Value {
	switch {
	case value.Kind() != patch.Kind() || patch.Get("$patch").Text() == "replace":
	case patch.Kind() == tree.Object:
		pos := value.Pos()
		var fields []tree.Field
		for _, field := range value.Fields() {
			change := patch.Get(field.Key)
			if change != nil {
				field.Pos = patch.Locate(pathOf(field.Key), true)
				field.Value = merged(field.Value, change, mergesLists)
			}
			if change != nil && (change.IsNull() || change.Get("$patch").Text() == "delete") {
				pos = field.Pos
			} else {
				fields = append(fields, field)
			}
		}
		for _, field := range patch.Fields() {
			if value.Get(field.Key) == nil {
				fields = append(fields, field)
			}
		}
		return value.WithFields(fields).At(pos)
	case patch.Kind() == tree.List && mergesLists && patch.Len() > 0 && patch.Items()[0].Kind() == tree.Object:
		return mergedItems(value, patch)
	}
	return patch
}

// mergedItems puts the patch's items first, as kustomize does.
func mergedItems(list, patch *tree.Value) *tree.Value {
	if slices.ContainsFunc(patch.Items(), func(item *tree.Value) bool { return item.Get("$patch").Text() == "replace" }) {
		return patch
	}
	partners := diff.Match(list.Items(), patch.Items(), identity)
	var items []*tree.Value
	taken := make([]bool, list.Len())
	for i, item := range patch.Items() {
		deletes := item.Get("$patch").Text() == "delete"
		if partner := partners[i]; partner >= 0 {
			taken[partner], item = true, merged(list.Items()[partner], item, true)
		}
		if !deletes {
			items = append(items, item)
		}
	}
	for i, item := range list.Items() {
		if !taken[i] {
			items = append(items, item)
		}
	}
	return tree.NewList(items, list.Pos())
}

// operated applies one operation of a JSON patch.
func operated(value, operation *tree.Value) *tree.Value {
	path, from := pointer(operation.Get("path")), pointer(operation.Get("from"))
	at := operation.Get("path").Pos()
	switch name := operation.Get("op").Text(); name {
	case "add", "replace":
		return edited(value, path, operation.Get("value"), name == "add", at)
	case "remove":
		return edited(value, path, nil, false, at)
	case "copy", "move":
		taken := value
		for _, token := range from {
			if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(taken.Items()) {
				taken = taken.Items()[i]
			} else {
				taken = taken.Get(token)
			}
		}
		if name == "move" {
			value = edited(value, from, nil, false, at)
		}
		return edited(value, path, taken, true, at)
	}
	return value
}

func pointer(text *tree.Value) []string {
	tokens := strings.Split(text.Text(), "/")[1:]
	for i, token := range tokens {
		tokens[i] = strings.ReplaceAll(strings.ReplaceAll(token, "~1", "/"), "~0", "~")
	}
	return tokens
}

// edited sets the value at a path, or removes it if change is nil.
func edited(value *tree.Value, path []string, change *tree.Value, inserts bool, at tree.Pos) *tree.Value {
	if len(path) == 0 {
		return change
	}
	if value.Kind() != tree.List {
		inner := edited(value.Get(path[0]), path[1:], change, inserts, at)
		if inner == nil {
			return value.WithFields(value.Without(path[0]).Fields()).At(at)
		}
		fields := slices.Clone(value.With(path[0], inner).Fields())
		if i := slices.IndexFunc(fields, func(field tree.Field) bool { return field.Key == path[0] }); len(path) == 1 || fields[i].Pos.Line == 0 {
			fields[i].Pos = at
		}
		return value.WithFields(fields)
	}
	items := slices.Clone(value.Items())
	i, err := strconv.Atoi(path[0])
	if err != nil {
		i = len(items)
	} else if i < 0 {
		i += len(items)
	}
	switch {
	case i < 0 || i > len(items):
	case len(path) == 1 && inserts && change != nil:
		items = slices.Insert(items, i, change)
	case i == len(items):
	case len(path) == 1 && change == nil:
		return tree.NewList(slices.Delete(items, i, i+1), at)
	default:
		items[i] = edited(items[i], path[1:], change, inserts, at)
	}
	return tree.NewList(items, value.Pos())
}
