package deploy

import (
	"slices"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// Deployers edit a kustomization, or the objects that it builds. What they add keeps its place in the deployer.

// Setting returns an object with a field of another in place of its own, if that is set.
func Setting(into *tree.Value, key string, from *tree.Value, fromKey string) *tree.Value {
	i := slices.IndexFunc(from.Fields(), func(field tree.Field) bool { return field.Key == fromKey })
	if i < 0 || from.Get(fromKey).IsNull() || from.Get(fromKey).Kind() == tree.String && from.Get(fromKey).Text() == "" {
		return into
	}
	field := from.Fields()[i]
	field.Key = key
	return WithField(into, field)
}

// WithField returns an object with a field set, where the key keeps its position.
func WithField(into *tree.Value, field tree.Field) *tree.Value {
	fields := slices.Clone(into.Fields())
	if i := slices.IndexFunc(fields, func(other tree.Field) bool { return other.Key == field.Key }); i >= 0 {
		fields[i] = field
		return into.WithFields(fields)
	}
	if into == nil {
		return tree.NewObject([]tree.Field{field}, field.Pos)
	}
	return into.WithFields(append(fields, field))
}

// Appending returns an object with more items in one of its lists.
func Appending(into *tree.Value, key string, items ...*tree.Value) *tree.Value {
	if len(items) == 0 {
		return into
	}
	pos := items[0].Pos()
	if into.Get(key) != nil {
		pos = into.Get(key).Pos()
	}
	return WithField(into, tree.Field{Key: key, Pos: pos, Value: tree.NewList(slices.Concat(into.Get(key).Items(), items), pos)})
}

// Overwriting returns an object with all fields of another set in the map under a key.
func Overwriting(into *tree.Value, key string, pairs *tree.Value) *tree.Value {
	own := into.Get(key)
	if len(pairs.Fields()) == 0 || !own.IsNull() && own.Kind() != tree.Object {
		return into
	}
	if own.IsNull() {
		own = tree.NewObject(nil, pairs.Pos())
	}
	for _, field := range pairs.Fields() {
		own = WithField(own, field)
	}
	return into.With(key, own)
}

// WithMetadata returns a manifest with the labels and annotations of some metadata in place of its own.
func WithMetadata(manifest, more *tree.Value) *tree.Value {
	metadata := manifest.Get("metadata")
	if metadata.Kind() != tree.Object {
		return manifest
	}
	return manifest.With("metadata", Overwriting(Overwriting(metadata, "labels", more.Get("labels")), "annotations", more.Get("annotations")))
}

// WithImage returns a kustomization with an image merged into the entry of its name. A tag or a digest replaces both.
func WithImage(kustomization, image *tree.Value) *tree.Value {
	images := slices.Clone(kustomization.Get("images").Items())
	i := slices.IndexFunc(images, func(other *tree.Value) bool { return tree.Equal(other.Get("name"), image.Get("name")) })
	if i < 0 {
		return Appending(kustomization, "images", image)
	}
	if image.Get("newTag") != nil || image.Get("digest") != nil {
		images[i] = images[i].Without("newTag", "digest")
	}
	for _, field := range image.Fields() {
		images[i] = WithField(images[i], field)
	}
	return kustomization.With("images", tree.NewList(images, kustomization.Get("images").Pos()))
}

// ObjectAt returns an object of keys and values that stands at one place. Each value is a string or a *tree.Value.
func ObjectAt(pos tree.Pos, pairs ...any) *tree.Value {
	var fields []tree.Field
	for pair := range slices.Chunk(pairs, 2) {
		value, isTree := pair[1].(*tree.Value)
		if !isTree {
			value = tree.NewString(pair[1].(string), pos)
		}
		if value != nil {
			fields = append(fields, tree.Field{Key: pair[0].(string), Pos: value.Pos(), Value: value})
		}
	}
	return tree.NewObject(fields, pos)
}
