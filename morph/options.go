package morph

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/cast"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
)

// Option changes how a value is morphed. A function ignores those that are for another.
type Option struct{ apply func(*settings) }

type settings struct {
	cast.Options
	omitUnknowns, omitNullObjects bool

	computed      []fieldpath.Pattern
	priorManifest *tree.Value
	priorObject   tftypes.Value
	// mistakes are those in the options themselves.
	mistakes diag.List
}

func settingsFor(value *tree.Value, options []Option) settings {
	chosen := settings{Options: cast.Options{Reading: client.Of(value).Reading()}}
	for _, option := range options {
		if option.apply != nil {
			option.apply(&chosen)
		}
	}
	return chosen
}

// ConvertPrimitives says whether a string, number or boolean may stand for
// another where nothing is lost, like "3" for an integer. By default Terraform
// values convert, and the others do not, since the server would refuse them.
func ConvertPrimitives(convert bool) Option {
	return Option{func(s *settings) { s.Reading.Convert = convert }}
}

// Prior makes [Planned] plan an update. It takes the manifest and the object of the
// prior state. The manifest is null after an import. With a null object there is
// no prior state, and the option does nothing.
func Prior[I Input](manifest I, object tftypes.Value) Option {
	written, unreadable := read(manifest)
	if written.IsNull() || unreadable.HasErrors() {
		written = nil
	}
	return Option{func(s *settings) { s.priorManifest, s.priorObject = written, object }}
}

// ComputedFields gives [Planned] the paths, like spec.ports[*].nodePort or
// metadata.labels["example.com/tier"], whose values the server or others decide.
// They are unknown in the plan of any write, and a change to them is no drift.
//
// Given this and [Prior], [Payload] sends the prior object's value for such a field,
// unless the configuration of it has changed. So a write leaves others' work alone.
func ComputedFields(paths ...string) Option {
	var patterns []fieldpath.Pattern
	var mistakes diag.List
	for _, path := range paths {
		if pattern, err := fieldpath.Parse(path); err != nil {
			mistakes = append(mistakes, diag.Diagnostic{Severity: diag.Error, Code: diag.CodeTerraform, Message: "computed field: " + err.Error()})
		} else {
			patterns = append(patterns, pattern)
		}
	}
	return Option{func(s *settings) {
		s.computed, s.mistakes = append(s.computed, patterns...), append(s.mistakes, mistakes...)
	}}
}

// TuplesAsLists makes [ToType] read a tuple type of one element as a list of any
// length, as the types of hashicorp/kubernetes mean it. The value is then a tuple
// of the input's length, and the types that hold it follow.
func TuplesAsLists() Option { return Option{func(s *settings) { s.TuplesAsLists = true }} }

// DropUndeclared makes [ToType] drop an attribute that the type lacks with a
// warning, where it would be an error. One that is null is dropped silently.
func DropUndeclared() Option { return Option{func(s *settings) { s.DropUndeclared = true }} }

// OmitUnknowns makes [Payload] leave out each field and list item that is not known
// yet, where it would be an error. That suits a dry run during a plan.
func OmitUnknowns() Option { return Option{func(s *settings) { s.omitUnknowns = true }} }

// OmitNullObjects tells [Payload] that an object whose attributes are all null, or
// are such objects, stands for an absent one, as in the state of hashicorp/kubernetes.
// It is left out, where it would be sent as {}. An object with no attributes is
// still sent, and so are a list's items and free-form values.
func OmitNullObjects() Option { return Option{func(s *settings) { s.omitNullObjects = true }} }
