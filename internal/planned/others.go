package planned

import (
	"cmp"
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Edits returns the places in a request that differ from the one before.
func Edits(before, request *tree.Value, root *kinds.Node) *Overlay {
	var edited Overlay
	for _, change := range diff.Compare(before, request, root) {
		// A removed item has its old index, which another may have now.
		if _, list := At(request, root, change.Path[:max(len(change.Path)-1, 0)]); change.New != nil || !diff.Unordered(list) {
			edited.Set(change.Path, nil)
		}
	}
	for _, departure := range Departures(request, before, root) {
		if departure.Order != nil {
			edited.Set(departure.Path, nil)
		}
	}
	return &edited
}

// LeavingOthersValues returns a request with the live value of each field that others
// may change, unless the request has changed it too since the one before. Ours would
// undo their work or conflict with it, and leaving the field out could delete it.
func LeavingOthersValues(request, before, live *tree.Value, root *kinds.Node, isOthers func(Departure) bool) *tree.Value {
	var kept Overlay
	var reordered []Departure
	edited := Edits(before, request, root)
	for _, departure := range Departures(request, live, root) {
		switch {
		case !isOthers(departure) || edited.Touches(departure.Path):
		case departure.Order != nil:
			reordered = append(reordered, departure)
		default:
			kept.Set(departure.Path, departure.Live)
		}
	}
	request = kept.Over(request)
	for _, departure := range slices.Backward(reordered) { // inner lists first, while their paths hold
		request = inLiveOrder(request, departure)
	}
	return request
}

func inLiveOrder(request *tree.Value, departure Departure) *tree.Value {
	list, _ := At(request, nil, departure.Path)
	if list.Len() != len(departure.Order) { // it is the live one already
		return request
	}
	places := map[*tree.Value]int{}
	for i, item := range list.Items() {
		places[item] = departure.Order[i]
	}
	items := slices.SortedStableFunc(slices.Values(list.Items()), func(a, b *tree.Value) int { return cmp.Compare(places[a], places[b]) })
	var sorted Overlay
	sorted.Set(departure.Path, tree.NewList(items, tree.Pos{}))
	return sorted.Over(request)
}

// At returns the value and the node at a path. Both may be nil.
func At(v *tree.Value, node *kinds.Node, path diag.Path) (*tree.Value, *kinds.Node) {
	for _, step := range path {
		if key, isKey := step.Key(); isKey {
			v, node = v.Get(key), node.Field(key)
		} else if index, _ := step.Index(); index < len(v.Items()) {
			v, node = v.Items()[index], node.Item()
		} else {
			return nil, nil
		}
	}
	return v, node
}
