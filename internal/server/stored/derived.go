package stored

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// derivedDefaults names, by definition, the defaults that the server derives from
// other fields and then keeps when those change. Left out are those that it corrects
// itself, as in a Service, those in a list that is replaced whole, and immutable ones.
var derivedDefaults = sync.OnceValue(func() map[string][]string {
	return byDefinition(maps.All(map[string][]string{
		"networking.v1.NetworkPolicySpec": {"policyTypes"},
		"core.v1.Container":               {"imagePullPolicy"},
		"core.v1.PodSpec":                 {"serviceAccount", "serviceAccountName"},
		"core.v1.ImageVolumeSource":       {"pullPolicy"},
		"core.v1.Volume":                  {"emptyDir"},
		"core.v1.ReplicationController":   {"metadata.labels", "spec.selector"},
		"apps.v1.DeploymentStrategy apps.v1.DaemonSetUpdateStrategy apps.v1.StatefulSetUpdateStrategy": {"rollingUpdate"},
	}))
})

// StaleDefaults returns the paths, in a stored object, of the derived defaults that a
// request outdates. Without them, the update ends as a create would.
//
// Owned has the fields of the last request, with any values. For an object that is
// being taken over, pass the request. An unknown in the request counts as a change.
func StaleDefaults(object, owned, request *tree.Value, kind *kinds.Kind) []diag.Path {
	if kind == nil || !kind.Builtin || kind.Is("", "Pod") { // a Pod takes a new image, but no new pull policy
		return nil
	}
	var stale []diag.Path
	var walk func(object, owned, request *tree.Value, node *kinds.Node, path diag.Path)
	walk = func(object, owned, request *tree.Value, node *kinds.Node, path diag.Path) {
		if node == nil || object.Len() == 0 || request.Kind() != object.Kind() || request.IsOpen() {
			return
		}
		for _, field := range derivedDefaults()[node.Definition] {
			if keys := strings.Split(field, "."); isStale(object, owned, request, node, keys) {
				stale = append(stale, slices.Concat(path, keySteps(keys)))
			}
		}
		for _, field := range request.Fields() {
			walk(object.Get(field.Key), owned.Get(field.Key), field.Value, node.Field(field.Key), append(path, diag.Key(field.Key)))
		}
		if node.IsKeyed() {
			ownedItems, _ := byIdentity(owned, node)
			requested, _ := byIdentity(request, node)
			for i, item := range object.Items() {
				identity, _ := identityOf(item, node)
				walk(item, ownedItems[identity], requested[identity], node.Items, append(path, diag.Index(i)))
			}
		}
	}
	walk(object, owned, request, kind.Root, nil)
	return stale
}

func isStale(object, owned, request *tree.Value, node *kinds.Node, keys []string) bool {
	held := object.Dig(keys...)
	if held.IsNull() || !request.Dig(keys...).IsNull() || owned.Dig(keys...) != nil {
		return false
	}
	if keys[0] == "rollingUpdate" { // whatever it holds, no other strategy may have it
		mode := request.Get("type")
		return mode.IsUnknown() || mode.Text() != "" && mode.Text() != "RollingUpdate"
	}
	// A value that the old sources do not give was set by someone, and is theirs.
	sources := object.MapFields(func(field tree.Field) *tree.Value { return when(owned.Get(field.Key) != nil, field.Value) })
	return tree.Equal(held, withCodedDefaults(withoutPath(sources, keys), node).Dig(keys...)) &&
		!tree.Equal(held, withCodedDefaults(request, node).Dig(keys...))
}

func keySteps(keys []string) diag.Path {
	path := make(diag.Path, len(keys))
	for i, key := range keys {
		path[i] = diag.Key(key)
	}
	return path
}

// WithoutStaleDefaults returns a stored object less its [StaleDefaults].
func WithoutStaleDefaults(object, owned, request *tree.Value, kind *kinds.Kind) *tree.Value {
	for _, path := range StaleDefaults(object, owned, request, kind) {
		object = withoutField(object, path)
	}
	return object
}

func withoutField(v *tree.Value, path diag.Path) *tree.Value {
	if len(path) == 0 {
		return nil
	}
	below := func(step diag.Step, child *tree.Value) *tree.Value {
		if step == path[0] {
			return withoutField(child, path[1:])
		}
		return child
	}
	v = v.MapItems(func(i int, item *tree.Value) *tree.Value { return below(diag.Index(i), item) })
	return v.MapFields(func(field tree.Field) *tree.Value { return below(diag.Key(field.Key), field.Value) })
}
