package typed

import (
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// editorAttributes returns the attributes of a type that edits and is not laid out as its object is. For any other it returns nil.
func editorAttributes(t Type) map[string]Attribute {
	if !t.Edits || t.Kind == "ServiceAccount" {
		return nil
	}
	at := func(kind string, names ...string) (a Attribute) {
		a.Body = rootOf("v1", kind)
		for _, name := range names {
			a, _ = a.Body.Attribute(name)
		}
		return a
	}
	own := map[string]Attribute{"metadata": at("Pod", "metadata"), "api_version": {}, "kind": {}, "field_manager": {}, "force": {}}
	switch strings.TrimPrefix(t.Name, Prefix) {
	case "annotations":
		own["annotations"] = at("Pod", "metadata", "annotations")
		own["template_annotations"] = own["annotations"]
	case "labels":
		own["labels"] = at("Pod", "metadata", "labels")
	case "env":
		own["env"], own["container"] = at("Pod", "spec", "container", "env"), at("Pod", "spec", "container", "name")
		own["init_container"] = own["container"]
	case "node_taint":
		own["taint"] = at("Node", "spec", "taint")
	default:
		own["data"] = at(t.Kind, "data")
	}
	return own
}

// edit returns the fields that a type sets in an object which exists. Each level is open, since the object has more.
func (c *converter) edit(t Type, attributes *tree.Value) *tree.Value {
	schema, pos := t.Schema(), attributes.Pos()
	body := tree.NewObject(nil, pos).AsOpen()
	// convert reads an attribute as the field that a path ends in.
	convert := func(name string, parent ...diag.Step) (string, *tree.Value) {
		a, known := schema.own[name]
		if !known || attributes.Get(name).IsNull() {
			return "", nil
		}
		c.path, c.written = slices.Clone(parent), diag.Path{diag.Key(name)}
		return a.property.Name, c.field(a, attributes.Get(name))
	}
	set := func(name string, parent ...string) {
		if key, value := convert(name, keys(parent)...); value != nil {
			body = withOpen(body, append(slices.Clone(parent), key), value)
		}
	}
	template := templatePath(attributes.Get("kind").Text())
	set("metadata")
	set("labels", "metadata")
	set("annotations", "metadata")
	set("template_annotations", append(slices.Clone(template), "metadata")...)
	set("taint", "spec")
	set("data")
	for _, list := range [...][2]string{{"container", "containers"}, {"init_container", "initContainers"}} {
		path := append(slices.Clone(template), "spec", list[1])
		item := append(keys(path), diag.Index(0))
		if _, name := convert(list[0], item...); name != nil {
			container := tree.NewObject([]tree.Field{{Key: "name", Pos: name.Pos(), Value: name}}, name.Pos()).AsOpen()
			if _, env := convert("env", item...); env != nil {
				container = container.With("env", env)
			}
			body = withOpen(body, path, tree.NewList([]*tree.Value{container, tree.NewUnknown(pos).AsOpen()}, pos))
		}
	}
	return body
}

// templatePath leads to the pod template of a kind.
func templatePath(kind string) []string {
	switch kind {
	case "Pod":
		return nil
	case "CronJob":
		return []string{"spec", "jobTemplate", "spec", "template"}
	}
	return []string{"spec", "template"}
}

func keys(names []string) diag.Path {
	path := make(diag.Path, len(names))
	for i, name := range names {
		path[i] = diag.Key(name)
	}
	return path
}

// withOpen sets a field, and makes the objects on the way to it.
func withOpen(parent *tree.Value, path []string, value *tree.Value) *tree.Value {
	if len(path) == 0 {
		return value
	}
	if parent.Kind() != tree.Object {
		parent = tree.NewObject(nil, value.Pos()).AsOpen()
	}
	return parent.With(path[0], withOpen(parent.Get(path[0]), path[1:], value))
}
