package plan

import (
	"slices"
	"strconv"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/planned"
	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
)

const writeOnlyArgument = "manifest_wo"

// readWriteOnly returns the write-only fields less those that name the object, or nil.
func readWriteOnly(config State, written *tree.Value) (*tree.Value, diag.List) {
	if !isSet(config.WriteOnly) {
		return nil, nil
	}
	fields, found := tfvalue.Read(config.WriteOnly)
	if found.HasErrors() || fields.Kind() != tree.Object && !fields.IsUnknown() {
		return nil, diag.List{argumentError(writeOnlyArgument, "must be an object with fields of the manifest, which JSON can hold")}
	}
	for _, pattern := range namingFields {
		ours, _ := planned.At(written, nil, pattern.Example())
		fields = pattern.Replace(fields, func(theirs *tree.Value) *tree.Value {
			if !theirs.IsNull() && !theirs.IsUnknown() && !written.HasUnknown() && !tree.Equal(theirs, ours) {
				found = append(found, argumentError(writeOnlyArgument, "cannot change "+pattern.Example().String()+", which names the object"))
			}
			return nil
		})
	}
	return concealed(fields), found
}

// fitWriteOnly makes the request of the write-only fields, and reports wrong fields and types.
func (e *edit) fitWriteOnly() diag.List {
	if e.writeOnly.Kind() != tree.Object || e.written.Kind() != tree.Object {
		return nil
	}
	request, found := e.kind.request(e.config.client(), e.full(identityOf(e.written), e.writeOnly))
	e.wantsWriteOnly = stored.EditMetadata(request, func(metadata *tree.Value) *tree.Value { return metadata.Without("name", "namespace") }).
		Without("apiVersion", "kind")
	if e.wantsWriteOnly.Get("metadata").Len() == 0 {
		e.wantsWriteOnly = e.wantsWriteOnly.Without("metadata")
	}
	var problems diag.List
	for _, d := range found {
		if !isIdentity(d.Path) {
			problem := argumentError(writeOnlyArgument, d.Error())
			problem.Severity, problem.Help = d.Severity, d.Help
			problems = append(problems, problem)
		}
	}
	return problems
}

// mask says where the write-only fields are, so that a refresh, which is not given them,
// can keep them out of the state. It is a sorted list of digests of places, never of values.
type mask []string

func (e *edit) mask() mask {
	if e.wantsWriteOnly == nil {
		return nil
	}
	var places mask
	places.add(e.full(e.want, e.wantsWriteOnly), e.want, e.kind.root(), nil)
	return places.with(nil)
}

// unmasked returns a live object as if no write-only field had been written.
func (e *edit) unmasked(live *tree.Value) *tree.Value {
	return e.memory.WriteOnly.with(e.mask()).over(live, e.want, e.kind.root(), nil)
}

func (m mask) with(other mask) mask { return union(m, other) }

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func (m mask) has(place []byte) bool {
	_, found := slices.BinarySearch(m, digestOf(place))
	return found
}

// add notes the outermost places in which a request with write-only fields differs from the one without.
func (m *mask) add(full, request *tree.Value, node *kinds.Node, place []byte) {
	isObject := func(v *tree.Value) bool { return v.Kind() == tree.Object }
	switch {
	case request != nil && tree.Equal(full, request):
	case isObject(full) && isObject(request):
		for _, field := range full.Fields() {
			m.add(field.Value, request.Get(field.Key), node.Field(field.Key), strconv.AppendQuote(place, field.Key))
		}
	case request.Kind() == tree.List && len(full.Items()) >= request.Len() && slices.ContainsFunc(full.Items(), isObject):
		for i, item := range full.Items() {
			ours, _ := planned.At(request, nil, diag.Path{diag.Index(i)})
			m.add(item, ours, node.Item(), itemPlace(place, i, item, node))
		}
	default:
		*m = append(*m, digestOf(place))
	}
}

func itemPlace(list []byte, i int, item *tree.Value, node *kinds.Node) []byte {
	if identity, _ := node.ItemIdentity(item); node.IsKeyed() {
		return strconv.AppendQuote(append(list, '='), identity)
	}
	return strconv.AppendInt(append(list, '#'), int64(i), 10)
}

// over puts the request's own values, or none, in place of the write-only ones of a live
// object. It passes each value that it takes out to hide, unless that is nil.
func (m mask) over(live, request *tree.Value, root *kinds.Node, hide func(*tree.Value)) *tree.Value {
	if len(m) == 0 {
		return live
	}
	var walk func(live, request *tree.Value, node *kinds.Node, place []byte) *tree.Value
	walk = func(live, request *tree.Value, node *kinds.Node, place []byte) *tree.Value {
		if m.has(place) {
			if hide != nil {
				hide(live)
			}
			return request
		}
		if request.Kind() != live.Kind() {
			return live
		}
		if live.Kind() != tree.List {
			return live.MapFields(func(field tree.Field) *tree.Value {
				return walk(field.Value, request.Get(field.Key), node.Field(field.Key), strconv.AppendQuote(place, field.Key))
			})
		}
		var items []*tree.Value
		partners := planned.Counterparts(live, request, node)
		for i, item := range live.Items() {
			ours := diff.Item(request, partners[i])
			if !node.IsKeyed() {
				ours, _ = planned.At(request, nil, diag.Path{diag.Index(i)})
			}
			if item = walk(item, ours, node.Item(), itemPlace(place, i, item, node)); item != nil {
				items = append(items, item)
			}
		}
		return tree.NewList(items, tree.Pos{})
	}
	return walk(live, request, root, nil)
}
