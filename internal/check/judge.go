package check

import (
	"errors"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/check/input"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/schema"
)

const reasonSkipFlag = "matches --skip"

// decide gives the verdict on a resource.
func (r *Run) decide(resource *input.Resource) input.Verdict {
	switch {
	case resource.Decide != nil:
		verdict := resource.Decide(r.judge)
		if verdict.Schema == nil && r.filters.skips(verdict.APIVersion, verdict.Kind) {
			verdict.Skip, verdict.Reason, verdict.Diagnostics = input.OnRequest, reasonSkipFlag, nil
		}
		return verdict
	case resource.Value == nil:
		return input.Verdict{Reason: "it cannot be parsed", Diagnostics: resource.Found}
	}
	verdict := r.judge(input.Request{Value: resource.Value})
	if verdict.Schema != nil || len(verdict.Diagnostics) > 0 {
		verdict.Diagnostics = append(verdict.Diagnostics, source.Redact(resource.Value, verdict.Schema.Node(), resource.Found)...)
	}
	return verdict
}

// judge is the run's [input.Judge].
func (r *Run) judge(request input.Request) input.Verdict {
	value := r.filters.withUnknowns(request.Value)
	verdict := input.Verdict{APIVersion: shown(value, "apiVersion"), Kind: shown(value, "kind"), Value: value}
	if value != request.Value {
		verdict.Written = request.Value
	}
	if r.filters.skips(verdict.APIVersion, verdict.Kind) {
		verdict.Skip, verdict.Reason = input.OnRequest, reasonSkipFlag
		return verdict
	}
	var err error
	if verdict.Schema, err = r.registry.For(value); err != nil {
		return r.withoutSchema(verdict, err)
	}
	var refused diag.List
	if request.Send != nil {
		verdict.Value, refused = request.Send(value, verdict.Schema.Kind())
	}
	verdict.Diagnostics = source.Redact(value, verdict.Schema.Node(), append(refused, r.diagnose(verdict.Value, verdict.Schema)...))
	return verdict
}

func (r *Run) withoutSchema(verdict input.Verdict, err error) input.Verdict {
	var missing *kinds.LookupError
	switch undefined := errors.Is(err, kinds.ErrNoSchema); {
	case undefined && r.options.AllowMissingSchemas:
		verdict.Skip, verdict.Reason = input.NoSchema, "no CRD defines its kind"
	case errors.As(err, &missing):
		if undefined && missing.Suggestion == "" {
			missing.Help = "pass its CRD with --crd, or skip such kinds with --allow-missing-schemas"
		}
		if undefined {
			verdict.Skip = input.NoSchema
		}
		verdict.Reason, verdict.Diagnostics = missing.Message, diag.List{missing.Diagnostic}
	default:
		verdict.Skip, verdict.Reason = input.Unknown, err.Error()
	}
	return verdict
}

func shown(value *tree.Value, keys ...string) string {
	if field := value.Dig(keys...); !field.IsSensitive() {
		return field.Text()
	}
	return ""
}

func (r *Run) diagnose(value *tree.Value, handle *kinds.Handle) diag.List {
	if !r.options.TypesOnly {
		return r.validator.Validate((*manifest.Value)(value), (*schema.Schema)(handle))
	}
	c := findings.New(value)
	conform.Resource(c, value, handle.Kind(), conform.For(value))
	return c.Diagnostics()
}
