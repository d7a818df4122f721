package assist

import (
	"cmp"
	"slices"

	"github.com/morphcheck/morphcheck/internal/kinds"
)

// of returns the schema of an entry's value, or nil.
func (s Schemas) of(e *entry) *kinds.Node {
	var above []*entry
	for ; e != nil; e = e.parent {
		above = append(above, e)
	}
	var node *kinds.Node
	for _, e := range slices.Backward(above) {
		switch {
		case e.parent == nil && e.child("apiVersion") == nil && e.child("kind") == nil, holdsValues(e):
			node = s.Values()
		case e.parent == nil:
			node = s.kindOf(e)
			if node == nil {
				node = s.Values() // a chart may have a value called kind
			}
		case e.isItem:
			node = node.Item()
		case propertyOf(node, e.key.text) != nil:
			node = propertyOf(node, e.key.text).Node
		case node != nil:
			node = node.Values
		}
		if e.parent != nil && mayBeResource(e) && (node == nil || node.Resource || len(node.Properties) == 0) {
			node = cmp.Or(s.kindOf(e), s.targetOf(e), node)
		}
	}
	return node
}

// holdsValues tells where a HelmRelease, an Application and a kustomization give values to a chart.
func holdsValues(e *entry) bool {
	if e.parent == nil {
		return false
	}
	switch holder := e.parent; e.key.text {
	case "values":
		return holder.key.text == "helm" || holder.key.text == "spec" && holder.parent.text("kind") == "HelmRelease"
	case "valuesObject":
		return holder.key.text == "helm"
	}
	return e.key.text == "valuesInline"
}

// mayBeResource tells an inline patch, an item of a List and any other embedded object.
func mayBeResource(e *entry) bool {
	return holdsYAML(e) && e.key.text != "values" || e.child("apiVersion") != nil && e.child("kind") != nil
}

func (s Schemas) kindOf(e *entry) *kinds.Node {
	if e.text("kind") == "" {
		return nil
	}
	registry := s.Registry()
	if registry == nil {
		return nil
	}
	if e.text("apiVersion") != "" {
		handle, _ := registry.Lookup(e.text("apiVersion"), e.text("kind"))
		return handle.Node()
	}
	handle, _ := registry.Find(e.text("kind"))
	return handle.Node()
}

// targetOf returns the kind that a patch's target names, since the patch's own may then be anything.
func (s Schemas) targetOf(patch *entry) *kinds.Node {
	if patch.key.text != "patch" {
		return nil
	}
	return s.kindOf(patch.parent.child("target"))
}

// propertyOf also serves the nodes of values, which have no index.
func propertyOf(node *kinds.Node, name string) *kinds.Property {
	if node == nil {
		return nil
	}
	if i := slices.IndexFunc(node.Properties, func(property kinds.Property) bool { return property.Name == name }); i >= 0 {
		return &node.Properties[i]
	}
	return nil
}
