package funcs

import (
	"errors"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/bundle"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// ordinalKey holds a manifest's place in the arguments while package release sorts it.
const ordinalKey = "ordinal"

// stages is provider::morph::stages. A manifest whose name or namespace is
// unknown keeps its stage, under an unknown key.
func (c *call) stages() *partial.Value {
	list, namespace := c.args[0], c.convert(c.args[1], cty.String)
	if list.Kind() != tree.List || namespace.IsNull() {
		return c.refuse()
	}
	c.budget.Spend(list.Len())
	var (
		known  []*tree.Value
		others []partial.Field
	)
	for i, manifest := range list.Items() {
		if certain := manifest.Certain(); certain.IsUnknown() || certain.HasUnknown() && (certain.TextAt("apiVersion") == "" || certain.TextAt("kind") == "") {
			others = append(others, partial.Field{Key: partial.Hole, Pos: manifest.Pos(), Value: partial.Optional(manifest.Pos(), manifest.Cause(), manifest)})
		} else {
			known = append(known, withKnownIdentity(certain, i))
		}
	}
	fallback := namespace.Text()
	if namespace.HasUnknown() {
		fallback = "(unknown)"
	}
	staged, err := bundle.Stages(known, fallback)
	if err != nil {
		return c.refuseStages(err)
	}
	stages := make([]partial.Field, staged.Len())
	for i, stage := range staged.Fields() {
		var fields []partial.Field
		for _, f := range stage.Value.Fields() {
			ordinal, _ := f.Value.Get(ordinalKey).Int()
			fields = append(fields, stagedField(f, list.Items()[ordinal], namespace))
		}
		if stage.Key == bundle.Custom { // one stage is enough to have them checked
			fields = append(fields, others...)
		} else if len(others) > 0 {
			fields = append(fields, partial.OtherFields(c.pos, list.Cause()))
		}
		stages[i] = partial.Field{Key: stage.Key, Pos: c.pos, Value: partial.Object(fields, c.pos)}
	}
	return partial.Object(stages, c.pos)
}

// withKnownIdentity gives a manifest a name and a namespace of its own where they are unknown.
func withKnownIdentity(manifest *partial.Value, ordinal int) *tree.Value {
	known := manifest.ToTree()
	if known.Kind() != tree.Object {
		return known
	}
	for _, key := range [...]string{"name", "namespace"} {
		if manifest.IsUnknownAt("metadata", key) {
			known = known.With("metadata", known.Get("metadata").With(key, tree.NewString("(unknown "+strconv.Itoa(ordinal)+")", tree.Pos{})))
		}
	}
	return known.With(ordinalKey, tree.NewInt(int64(ordinal), tree.Pos{}))
}

func stagedField(staged tree.Field, manifest, fallback *partial.Value) partial.Field {
	certain, field := manifest.Certain(), partial.Field{Key: staged.Key, Pos: manifest.Pos(), Value: manifest}
	unknown := certain.IsUnknownAt("metadata", "namespace")
	if !unknown && certain.Dig("metadata", "namespace").IsEmpty() && staged.Value.Dig("metadata", "namespace").Text() != "" {
		field.Value, unknown = manifest.With("metadata", manifest.Dig("metadata").With("namespace", fallback)), fallback.HasUnknown()
	}
	if unknown || certain.IsUnknownAt("metadata", "name") {
		field.Key = partial.Hole
	}
	field.SensitiveKey = field.Value.Dig("metadata", "name").IsSensitive() || field.Value.Dig("metadata", "namespace").IsSensitive()
	return field
}

func (c *call) refuseStages(err error) *partial.Value {
	if errors.Is(err, bundle.ErrUnknown) {
		return c.unknown()
	}
	why := partial.Because(c.pos, "stages refuses its manifests: %s", tree.Shorten(err.Error(), 300)).WithSeverity(diag.Error)
	if why.NeedsInstance = true; c.args[0].IsSensitive() || c.args[1].IsSensitive() {
		why.Message = "stages refuses its manifests: one lacks its kind, name or namespace, or two have one key"
	}
	return partial.Failure(c.pos, why)
}
