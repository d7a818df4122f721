package manifests

import (
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/typed"
)

// setType makes the resource one of a type that holds no manifest. It reports false if that cannot be read.
func (r *Resource) setType(name string) bool {
	if r.IsRelease = name == config.HelmRelease; r.IsRelease {
		r.Client.Name = name
		return true
	}
	if r.Absent { // modules keep an old type, switched off, for old clusters
		r.tolerated = append(r.tolerated, diag.CodeRemovedAPI)
	}
	t, known := typed.Lookup(name)
	if !known {
		r.Client.Name, r.Reason = name, name+" is no type that morphcheck can turn into an object"
		if object := typed.Withdrawn(name, r.Pos); object != nil {
			r.Values = []*tree.Value{object}
		}
		return false
	}
	r.Type, r.Client, r.APIVersion, r.Kind = &t, t.Client(), t.APIVersion, t.Kind
	r.claim.refusesExisting, r.claim.isPatch = true, t.Edits
	r.Create = r.Create || t.Edits                           // no manifest holds the object that it edits
	r.tolerated = append(r.tolerated, diag.CodeUnknownField) // an older server drops what it lacks, with a warning
	return true
}

// readTyped is read for a typed resource. It returns the errors that the provider has for such code.
func (r *Resource) readTyped(budget *limits.Budget, args arguments) (refused diag.List) {
	attributes := r.kept(budget, args.Attributes())
	r.reportParts(attributes, true)
	if attributes.IsUnknown() {
		r.explain("its attributes are not known", attributes.Cause())
		return nil
	}
	r.noteDeclared(attributes)
	for i, variant := range attributes.Variants() {
		if i > 0 && !mayTake(budget, variant) {
			break
		}
		converted := r.Type.Convert(variant.ToTree())
		refused = append(refused, source.Redact(converted.Object, nil, converted.Refused)...)
		if len(converted.Unread) > 0 && r.Unread == "" {
			r.Unread = "no field of " + r.Kind + " is known for " + tree.Shorten(strings.Join(converted.Unread, ", "), 200)
		}
		concealed := source.Conceal(converted.Object)
		r.Values, r.attributes = append(r.Values, converted.Object), append(r.attributes, variant.ToTree())
		if r.Sensitive = r.Sensitive || concealed.IsSensitive() || r.Kind == "Secret"; concealed.IsSensitive() {
			hideByPlace(args, variant, concealed)
		}
		if i == 0 {
			r.noteCertainAttributes(variant, converted.Object)
		}
	}
	return refused
}

func (r *Resource) noteCertainAttributes(attributes *partial.Value, value *tree.Value) {
	certain := attributes.Certain()
	if r.Certain = value; certain != attributes {
		r.Certain = r.Type.Convert(certain.ToTree()).Object
	}
	metadata := certain.Dig("metadata")
	if metadata.Kind() == tree.List && metadata.Len() == 1 {
		metadata = metadata.Items()[0]
	}
	r.claim.identify(partial.ObjectOf("metadata", metadata, r.Pos).
		With("apiVersion", partial.String(value.Get("apiVersion").Text(), r.Pos)).With("kind", partial.String(r.Kind, r.Pos)))
}

// refuse adds the provider's errors, of which variants share most.
func (r *Resource) refuse(refused diag.List) {
	type place struct {
		position diag.Position
		message  string
	}
	seen := map[place]bool{}
	r.Diagnostics = append(r.Diagnostics, slices.DeleteFunc(refused, func(found diag.Diagnostic) bool {
		repeated := seen[place{found.Position, found.Message}]
		seen[place{found.Position, found.Message}] = true
		return repeated
	})...)
}

// Speller returns what words a finding as Terraform would, or nil if the resource is written in the API's words.
func (r *Resource) Speller() func(diag.Diagnostic) diag.Diagnostic {
	if r.Type == nil {
		return nil
	}
	return r.Type.Speller(r.attributes...)
}

// hideByPlace is hideSecrets for attributes, which are laid out unlike the object but stand where its values do.
func hideByPlace(args arguments, attributes *partial.Value, concealed *tree.Value) {
	secret := map[tree.Pos]bool{}
	concealed.Rewrite(func(part *tree.Value) *tree.Value {
		if part.Len() == 0 && part.IsSensitive() {
			secret[part.Pos()] = true
		}
		return part
	})
	var visit func(*partial.Value)
	visit = func(v *partial.Value) {
		if v.Len() == 0 && secret[v.Pos()] {
			args.Hide(v)
		}
		for _, part := range v.Parts() {
			visit(part)
		}
	}
	visit(attributes)
}
