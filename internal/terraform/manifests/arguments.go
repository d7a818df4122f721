package manifests

import (
	"cmp"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
)

// configure reads the arguments that bear on how a manifest is judged. It returns
// the edit that marks the fields which the block calls sensitive.
func (r *Resource) configure(args arguments) (conceal func(*tree.Value) *tree.Value) {
	r.tolerated = nil
	switch r.Client.Name {
	case client.KubernetesManifest.Name:
		r.claim.refusesExisting = true
		r.configureComputed(args.Argument("computed_fields"))
	case client.KubectlManifest.Name:
		r.configureKubectl(args)
	case client.MorphManifest.Name:
		r.configureMorph(args)
		r.configureWriteOnly(args)
	case client.MorphPatch.Name:
		r.claim.isPatch = true
		r.configureWriteOnly(args)
	}
	sensitive := args.Argument("sensitive_fields")
	patterns := patternsIn(sensitive)
	return func(manifest *tree.Value) *tree.Value {
		if sensitive.HasUnknown() {
			return manifest.MapFields(concealUnlessIdentity)
		}
		for _, pattern := range patterns {
			manifest = pattern.Replace(manifest, (*tree.Value).AsSensitive)
		}
		return manifest
	}
}

func concealUnlessIdentity(f tree.Field) *tree.Value {
	switch f.Key {
	case "apiVersion", "kind", "name", "namespace":
		return f.Value
	case "metadata":
		return f.Value.MapFields(concealUnlessIdentity)
	}
	return f.Value.AsSensitive()
}

// patternsIn passes over a path that cannot be parsed, which the provider reports.
func patternsIn(list *partial.Value) []fieldpath.Pattern {
	var patterns []fieldpath.Pattern
	for _, item := range list.Items() {
		if pattern, err := fieldpath.ParseLenient(item.Text()); err == nil && item.IsText() && len(pattern) > 0 {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

// ComputedByDefault is what kubernetes_manifest takes for computed_fields if the block has none.
var ComputedByDefault = []fieldpath.Pattern{fieldpath.Keys("metadata", "annotations"), fieldpath.Keys("metadata", "labels")}

func (r *Resource) configureComputed(list *partial.Value) {
	patterns, unknown := patternsIn(list), list.HasUnknown()
	if list.IsEmpty() {
		patterns = ComputedByDefault
	}
	r.Client.IsComputed = func(path diag.Path) bool { return unknown || fieldpath.AnyCovers(patterns, path) }
}

func (r *Resource) configureKubectl(args arguments) {
	is := func(name, truth string) bool { return args.Argument(name).ToTree().Literal() == truth }
	if is("validate_schema", "false") && !is("server_side_apply", "true") {
		r.tolerated = append(r.tolerated, diag.CodeUnknownField)
	}
	// These are how code patches an object that something else has made.
	if is("apply_only", "true") || is("server_side_apply", "true") && is("force_conflicts", "true") {
		r.tolerated, r.claim.isPatch = append(r.tolerated, diag.CodeRequired), true
	}
	if is("force_new", "true") || args.Argument("force_new").HasUnknown() {
		r.Client.OnImmutable = client.Replace
	}
}

func (r *Resource) configureMorph(args arguments) {
	onImmutable, ifExists := args.Argument("on_immutable"), args.Argument("if_exists")
	if r.Client.OnImmutable = cmp.Or(client.OnImmutable(onImmutable.Text()), client.Auto); onImmutable.HasUnknown() {
		r.Client.OnImmutable = client.Replace
	}
	r.claim.refusesExisting = true
	r.claim.adopts = r.claim.adopts || ifExists.HasUnknown() || ifExists.Text() == "adopt"
}

func (r *Resource) configureWriteOnly(args arguments) {
	switch writeOnly := args.Argument("manifest_wo"); {
	case writeOnly.IsNull():
	case writeOnly.IsUnknown(): // it may bring any field
		r.WriteOnly = tree.NewObject(nil, writeOnly.Pos()).AsOpen()
		r.tolerated = append(r.tolerated, diag.CodeRequired)
	default:
		r.reportAll(writeOnly)
		r.WriteOnly, r.Sensitive = writeOnly.WithSensitiveValues().ToTree(), true
	}
}
