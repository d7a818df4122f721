package admission

import (
	"errors"
	"fmt"
	"slices"

	"github.com/google/cel-go/common/types/ref"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apiserver/pkg/cel/mutation/dynamic"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// patcher is one of a policy's mutations. Apply takes the result of its expression.
type patcher struct {
	expression
	apply func(result ref.Val, object *tree.Value, kind *kinds.Kind) (*tree.Value, error)
}

// toTree returns the JSON value that an expression has built.
func toTree(result ref.Val) (*tree.Value, error) {
	if object, isObject := result.(*dynamic.ObjectVal); isObject {
		if err := object.CheckTypeNamesMatchFieldPathNames(); err != nil {
			return nil, err
		}
	}
	value, problems := tree.FromGo(toGo(result))
	if len(problems) > 0 {
		return nil, errors.New("its result holds a value that JSON cannot hold")
	}
	return value, nil
}

func toGo(data any) any {
	switch data := data.(type) {
	case error:
		return data
	case ref.Val:
		return toGo(data.Value())
	case structpb.NullValue:
		return nil
	case []ref.Val:
		return listToGo(data)
	case []any:
		return listToGo(data)
	case map[ref.Val]ref.Val:
		return mapToGo(data)
	case map[string]any:
		return mapToGo(data)
	}
	return data
}

func listToGo[Item any](list []Item) []any {
	items := make([]any, len(list))
	for i, item := range list {
		items[i] = toGo(item)
	}
	return items
}

func mapToGo[Key comparable, Value any](entries map[Key]Value) any {
	fields := make(map[string]any, len(entries))
	for key, value := range entries {
		name, isText := toGo(key).(string)
		if !isText {
			return entries // which is no JSON
		}
		fields[name] = toGo(value)
	}
	return fields
}

// applyConfiguration merges as server-side apply does, but removes nothing. The server's
// own merge wants a schema of another form, and knows no unknown value.
func applyConfiguration(result ref.Val, object *tree.Value, kind *kinds.Kind) (*tree.Value, error) {
	patch, err := toTree(result)
	if err != nil {
		return nil, err
	}
	if patch.Kind() != tree.Object {
		return nil, errors.New("its result is no Object")
	}
	patch = patch.Without("apiVersion", "kind")
	mistakes := findings.New(patch)
	mistakes.Operation = findings.Apply
	conform.Value(mistakes, patch, kind.Root, conform.Options{})
	for _, d := range mistakes.Diagnostics() {
		if d.Severity == diag.Error {
			return nil, fmt.Errorf("%s: %s", d.Path, d.Message)
		}
	}
	if path, found := firstAtomic(patch, kind.Root); found {
		return nil, fmt.Errorf("%s is atomic, so only a JSONPatch can change it", path)
	}
	return merge(object, patch, kind.Root)
}

func isAtomic(v *tree.Value, node *kinds.Node) bool {
	if v.Kind() == tree.List {
		return !node.IsKeyed() && (node == nil || node.ListType != "set")
	}
	return v.Kind() == tree.Object && node != nil && node.MapType == "atomic"
}

// firstAtomic looks, as the server does, only in fields that the schema names.
func firstAtomic(patch *tree.Value, node *kinds.Node) (diag.Path, bool) {
	if node == nil || node.Shape == kinds.Any {
		return nil, false
	}
	if isAtomic(patch, node) {
		return nil, true
	}
	for i, item := range patch.Items() {
		if path, found := firstAtomic(item, node.Item()); found {
			return slices.Insert(path, 0, diag.Index(i)), true
		}
	}
	for _, field := range patch.Fields() {
		if property := node.Property(field.Key); property != nil {
			if path, found := firstAtomic(field.Value, property.Node); found {
				return slices.Insert(path, 0, diag.Key(field.Key)), true
			}
		}
	}
	return nil, false
}

func merge(object, patch *tree.Value, node *kinds.Node) (*tree.Value, error) {
	isCollection := patch.Kind() == tree.List || patch.Kind() == tree.Object
	switch {
	case patch.IsNull() && object.Len() > 0 && !isAtomic(object, node):
		return object, nil // a null merges as an empty collection does
	case !isCollection || isAtomic(patch, node):
		return patch, nil
	case object.IsUnknown():
		return nil, errUnknownInput
	case object.Kind() != patch.Kind():
		return patch, nil
	case patch.Kind() == tree.List:
		return mergeItems(object, patch, node)
	}
	fields := slices.Clone(object.Fields())
	for _, field := range patch.Fields() {
		held := dig(object, field.Key)
		merged, err := merge(held, field.Value, node.Field(field.Key))
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(object.Fields(), func(f tree.Field) bool { return f.Key == field.Key }); i >= 0 {
			fields[i].Value = merged
		} else {
			fields = append(fields, tree.Field{Key: field.Key, Value: merged})
		}
	}
	return object.WithFields(fields), nil
}

// mergeItems keeps the patch's order. An item that only the object has comes as early as
// it can while it stays behind those that were before it, so a new item goes after it.
func mergeItems(list, patch *tree.Value, node *kinds.Node) (*tree.Value, error) {
	held, places := make([]*tree.Value, patch.Len()), map[string]int{}
	for i, item := range patch.Items() {
		identity, _ := node.ItemIdentity(item)
		places[identity] = i
	}
	placeOf := make([]int, list.Len()) // in the patch, or -1
	for i, item := range list.Items() {
		identity, isKnown := node.ItemIdentity(item)
		if !isKnown {
			return nil, errUnknownInput
		}
		placeOf[i] = -1
		if place, isShared := places[identity]; isShared {
			placeOf[i], held[place] = place, item
		}
	}
	var items []*tree.Value
	next := 0 // in the patch
	takeUpTo := func(last int) error {
		for ; next <= last; next++ {
			merged, err := merge(held[next], patch.Items()[next], node.Item())
			if err != nil {
				return err
			}
			items = append(items, merged)
		}
		return nil
	}
	for i, item := range list.Items() {
		switch place := placeOf[i]; {
		case place < 0:
			items = append(items, item)
		case place >= next && !slices.ContainsFunc(held[next:place], func(shared *tree.Value) bool { return shared != nil }):
			if err := takeUpTo(place); err != nil {
				return nil, err
			}
		}
	}
	err := takeUpTo(patch.Len() - 1)
	return tree.NewList(items, list.Pos()), err
}
