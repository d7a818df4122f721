package morph

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/planned"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
	"github.com/morphcheck/morphcheck/schema"
)

// Planned returns the object to plan for a configuration: a value of the schema's
// type in which what is configured is known, and what the server may fill in is
// unknown, in list items too. It has the diagnostics of ToSchema. A Secret's values
// are in it, so mark the attribute as sensitive if it may hold one. A read-only field
// that is set gets a warning, and is planned as if it were not.
//
// With [Prior] it plans an update, in which all that did not change keeps its
// prior value. If neither the configuration has changed nor the prior object
// drifted from it, the result is the prior object, and there is nothing to write.
//
// The plan that Terraform makes again during apply, with fewer unknowns in the
// configuration, agrees with all that this one knew.
func Planned[I Input](config I, s *schema.Schema, options ...Option) (tftypes.Value, diag.List) {
	written, found := read(config)
	chosen := settingsFor(written, options)
	chosen.Reading.OmitNulls = true
	edit := planned.Edit{Client: client.Terraform, Root: nodeOf(s), Kind: kindOf(s), Manifest: written}
	edit.Request, found = conformed(written, found, s, chosen)
	edit.Request, found = writable(edit.Request, written, edit.Root, found)
	edit.Computed, found = chosen.computed, append(found, chosen.mistakes...)
	prior := known(chosen.priorObject)
	if found.HasErrors() || prior.IsNull() {
		return edit.Created(), found
	}

	edit.PriorManifest, edit.PriorObject = chosen.priorManifest, chosen.priorObject
	if edit.PriorManifest != nil {
		edit.PriorRequest, _ = conformed(edit.PriorManifest, nil, s, chosen)
		edit.PriorRequest, _ = writable(edit.PriorRequest, edit.PriorManifest, edit.Root, nil)
		edit.Drift = drift(edit, conform.Lenient(prior, edit.Root))
		if len(edit.Drift) == 0 && !edit.Request.HasUnknown() && edit.Root.Equal(edit.Request, edit.PriorRequest) {
			return edit.PriorObject, found
		}
	}
	if edit.Request.Kind() != tree.Object {
		return edit.Created(), found
	}
	if isSecret(edit.Kind) && edit.Request.Get("stringData") != nil && edit.Request.Get("data") == nil {
		edit.Computed = append(edit.Computed, fieldpath.Keys("data"))
	}
	return edit.Updated(), found
}

// writable leaves a REST API's read-only fields to the server, with a warning for each that is set.
func writable(request, written *tree.Value, node *kinds.Node, found diag.List) (*tree.Value, diag.List) {
	if node == nil || !node.Plain {
		return request, found
	}
	c := findings.New(written)
	request = conform.WithoutReadOnly(request, node, func(path diag.Path) {
		c.Warnf(diag.CodeValue, "is read-only, so it is not sent, and the server's value is stored").Below(path...).AtKey().WithHelp("leave it out")
	})
	return request, findings.Sorted(append(found, c.Diagnostics()...))
}

func isSecret(kind *kinds.Kind) bool { return kind != nil && kind.Is("", "Secret") }

// drift returns the paths that the prior manifest set, and at which the object has something else.
func drift(edit planned.Edit, object *tree.Value) []diag.Path {
	request := edit.PriorRequest
	if edit.Kind != nil {
		request, object = stored.WithoutServerFields(request, edit.Kind), stored.WithStringDataEncoded(object)
		if edit.Kind.Scope == kinds.ClusterScoped {
			request = stored.EditMetadata(request, func(metadata *tree.Value) *tree.Value { return metadata.Without("namespace") })
		}
	}
	var paths []diag.Path
	for _, departure := range planned.Departures(stored.WithStringDataEncoded(request), object, edit.Root) {
		path := departure.Path
		if isSecret(edit.Kind) && len(path) > 0 && path[0] == diag.Key("data") && request.Get("stringData") != nil {
			plain := slices.Concat(diag.Path{diag.Key("stringData")}, path[1:])
			if fieldpath.AnyCovers(edit.Computed, plain) {
				continue
			}
			paths = append(paths, plain)
		}
		// "" and 0 ask the server for a value of its own choice, but false does not.
		askedFor := departure.Defaulted && !departure.Live.IsTrue()
		filledIn := departure.Added && inUnkeyedList(request, edit.Root, path)
		if !askedFor && !filledIn && !fieldpath.AnyCovers(edit.Computed, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// inUnkeyedList reports whether a path leads into a list with no keys. With no private
// state, a field that a person added to an item there looks like one that admission
// adds at every write, so it cannot count as drift.
func inUnkeyedList(request *tree.Value, root *kinds.Node, path diag.Path) bool {
	for depth := range path {
		if v, node := planned.At(request, root, path[:depth]); planned.IsAtomic(v, node) {
			return v.Kind() == tree.List
		}
	}
	return false
}

// Applied returns the object to store after a write. It is wholly known: it keeps
// all that the plan knew, whatever the server made of it, and takes the rest from
// the response, as FromResponse reads it. So Terraform never finds it inconsistent.
//
// In a REST API's list, each item takes from the item that holds the same values, in
// whatever order they come. Where that does not tell them apart, its unknowns become null.
func Applied[I Input](plan tftypes.Value, response I, s *schema.Schema) tftypes.Value {
	if plan.Type() == nil {
		plan = tftypes.NewValue(s.Type(), tftypes.UnknownValue)
	}
	return planned.Applied(plan, known(response), nodeOf(s))
}

// Refreshed is FromResponse for the read of an object that is in the state. What
// the server has only respelled, dropped as empty or reordered to no effect keeps
// its prior form, and so does a write-only field: nothing that reads the object changes.
// In a REST API's list, an item that cannot be recognized loses its write-only fields.
func Refreshed[I Input](prior tftypes.Value, response I, s *schema.Schema) tftypes.Value {
	return planned.Refreshed(known(prior), known(response), nodeOf(s))
}

// known reads a value with null for all that is unknown or unreadable.
func known[I Input](input I) *tree.Value {
	value, _ := read(input)
	if value.HasUnknown() {
		return value.WithUnknownsAs(tree.NewNull(tree.Pos{}))
	}
	return value
}
