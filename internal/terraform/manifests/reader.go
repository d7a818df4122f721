package manifests

import (
	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/terraform/codec"
	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/modules"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// arguments are those of one instance, in code or in a plan.
type arguments interface {
	// Argument is null if it is not set.
	Argument(name string) *partial.Value
	// Attributes returns all of a typed resource's, with its blocks.
	Attributes() *partial.Value
	// Hide keeps the places where a secret was written out of excerpts.
	Hide(*partial.Value)
}

// A Reader reads the resources of one root module or plan. The zero Reader is ready.
type Reader struct {
	// Instances often have one text, which is then decoded once.
	lastText, lastManifest *partial.Value
	lastWarnings           diag.List
}

// Instance returns the resource for an instance in code.
func (reader *Reader) Instance(instance *modules.Instance) *Resource {
	b := instance.Block
	r := &Resource{Address: instance.Address, Block: instance.BlockAddress, File: b.File, Pos: b.Pos,
		Uncertain: instance.Uncertain, Absent: instance.Absent, Create: instance.Absent,
		claim: claim{cluster: instance.Cluster, adopts: instance.Imported}}
	if b.HoldsManifest() {
		r.Client, _ = config.ClientOf(b.Labels[0])
	} else if b.Body != nil && !r.setType(b.Labels[0]) {
		return r
	}
	if instance.Why != nil && len(instance.Bodies) == 0 {
		r.Reason = instance.Why.Message
	}
	r.report(instance.Why, instance.InUncertainModule, false)
	if name := r.manifestArgument(); b.Body == nil && len(instance.Bodies) > 0 && b.Attributes[name] == nil {
		r.Reason = "the block has no " + name + " argument"
		return r
	}
	why := modules.Recovering(b.Pos, func() {
		var refused diag.List
		for _, body := range instance.Bodies {
			if !r.PastLimit {
				refused = append(refused, reader.read(r, body.Budget, body)...)
				r.noteLifecycle(b, body)
			}
		}
		r.refuse(refused)
	})
	if why != nil {
		r.Values, r.Reason = nil, why.Message
	}
	if why != nil || len(instance.Bodies) > 1 {
		r.Certain = nil
	}
	return r
}

// manifestArgument names the argument with the manifest, which is text for a client that takes no Terraform value.
func (r *Resource) manifestArgument() string {
	if r.Client.Typed {
		return "manifest"
	}
	return "yaml_body"
}

// read adds the values of one body. It returns the errors that its provider has for code, and never for a plan.
func (reader *Reader) read(r *Resource, budget *limits.Budget, args arguments) (refused diag.List) {
	switch {
	case r.Type != nil:
		return r.readTyped(budget, args)
	case r.IsRelease:
		r.readRelease(budget, args)
	default:
		reader.readManifest(r, budget, args)
	}
	return nil
}

// kept counts a manifest that stays in memory, and returns it unless that passes a limit.
func (r *Resource) kept(budget *limits.Budget, manifest *partial.Value) *partial.Value {
	if !manifest.IsPastLimit() {
		if budget.Keep(manifest.Size()); !budget.AddManifest(manifest.Size()) {
			return partial.OverBudget(budget, r.Pos)
		}
	}
	return manifest
}

// mayTake counts a variant beyond the first, and reports whether there is room for it.
func mayTake(budget *limits.Budget, variant *partial.Value) bool {
	return budget.MayBranch() && budget.AddManifest(variant.Size()) && budget.Spend(variant.Depth()+variant.Len())
}

func (reader *Reader) readManifest(r *Resource, budget *limits.Budget, args arguments) {
	manifest := r.kept(budget, reader.manifest(r, budget, args))
	r.reportAll(manifest)
	conceal := r.configure(args)
	for i, variant := range manifest.Variants() {
		if i > 0 && !mayTake(budget, variant) {
			break
		}
		variant = withShownKind(variant)
		value := r.sendable(variant)
		if value == nil {
			continue
		}
		value = conceal(value)
		concealed := source.Conceal(value)
		r.Values, r.Sensitive = append(r.Values, value), r.Sensitive || concealed.IsSensitive() || source.IsSecret(value)
		hideSecrets(args, variant, concealed)
		if i == 0 && concealed.IsSensitive() {
			budget.Keep(variant.Size()) // once more, for the record of what is hidden
		}
		if i == 0 {
			r.noteCertain(variant, value, conceal)
		}
	}
}

func (reader *Reader) manifest(r *Resource, budget *limits.Budget, args arguments) *partial.Value {
	written := args.Argument(r.manifestArgument())
	if written.IsNull() {
		why := partial.Because(written.Pos(), "%s is null, and %s requires it", r.manifestArgument(), r.Client.Name).WithSeverity(diag.Error)
		why.NeedsInstance = true
		return partial.Unknown(written.Pos(), why)
	}
	if r.Client.Typed {
		return written
	}
	if written != reader.lastText || reader.lastManifest.IsPastLimit() {
		reader.lastText, reader.lastWarnings = written, nil
		reader.lastManifest = written.Apply(budget, func(text *partial.Value) *partial.Value {
			manifest, warnings := codec.DecodeBody(budget, text, r.Pos)
			if text == written {
				reader.lastWarnings = warnings
			}
			return manifest
		})
	}
	if len(reader.lastWarnings) > 0 { // they point at text that is in no manifest
		r.Diagnostics = append(r.Diagnostics, source.Redact(reader.lastManifest.ToTree(), nil, append(diag.List{}, reader.lastWarnings...))...)
		r.Sensitive = r.Sensitive || source.LooksSecret([]byte(written.Text()))
	}
	namespace := args.Argument("override_namespace")
	if namespace.IsEmpty() {
		return reader.lastManifest
	}
	return reader.lastManifest.Apply(budget, func(manifest *partial.Value) *partial.Value {
		if metadata := manifest.Dig("metadata"); metadata.Kind() == tree.Object {
			return manifest.With("metadata", metadata.With("namespace", namespace))
		}
		return manifest.WithoutBranches()
	})
}

// withShownKind takes the mark off the kind of a manifest that is sensitive as a
// whole, often for one value in its text. That gives nothing away.
func withShownKind(manifest *partial.Value) *partial.Value {
	for _, key := range [...]string{"apiVersion", "kind"} {
		metadata := manifest.Field("metadata")
		if v := manifest.Dig(key); v.IsText() && v.IsSensitive() && (metadata == nil || metadata.Value.IsSensitive()) {
			manifest = manifest.With(key, v.AsNonsensitive())
		}
	}
	return manifest
}

// sendable returns one variant of the manifest as a tree, or nil if there is nothing to judge.
func (r *Resource) sendable(manifest *partial.Value) *tree.Value {
	r.Sensitive = r.Sensitive || manifest.IsSensitive()
	if why := manifest.Cause(); manifest.IsUnknown() || manifest.IsNull() {
		if r.explain("the manifest is not known", why); why != nil && r.Kind == "" {
			r.APIVersion, r.Kind = why.APIVersion, why.Kind
			r.noteDocument(why.Document)
		}
		return nil
	}
	for _, f := range manifest.Fields() {
		r.noteDocument(f.Pos)
	}
	for _, key := range [...]string{"apiVersion", "kind"} {
		if manifest.IsUnknownAt(key) {
			r.explain(key+" is not known", partial.MoreSevere(manifest.Dig(key).Cause(), manifest.Cause()))
		}
		r.noteDocument(manifest.Dig(key).Pos())
	}
	value := manifest.ToTree()
	if items := yamljson.Flatten(value, nil); r.Client.OneObject && (len(items) != 1 || items[0].Value != value) {
		r.refuseList(manifest)
		return nil
	}
	r.noteDeclared(manifest)
	return r.asSent(value)
}

func (r *Resource) asSent(value *tree.Value) *tree.Value {
	if r.Client.Typed {
		return value.AsFromTerraform()
	}
	return value
}

func (r *Resource) refuseList(list *partial.Value) {
	r.APIVersion, r.Kind = list.TextAt("apiVersion"), list.TextAt("kind")
	r.Sensitive = r.Sensitive || source.Conceal(list.ToTree()).IsSensitive()
	r.Diagnostics = append(r.Diagnostics, diag.Diagnostic{Severity: diag.Error, Code: diag.CodeTerraform,
		Path: diag.Path{diag.Key("kind")}, Position: list.Dig("kind").Pos().Position(),
		Message: r.Client.Name + " takes one object, and this is a List", Help: "make an instance for each of its items, with for_each"})
}

func (r *Resource) noteCertain(manifest *partial.Value, value *tree.Value, conceal func(*tree.Value) *tree.Value) {
	certain := manifest.Certain()
	if r.Certain = value; certain != manifest {
		r.Certain = conceal(r.asSent(certain.ToTree()))
	}
	r.claim.identify(certain)
}

// IsPatch reports whether the resource sets some fields of an object, and never all.
func (r *Resource) IsPatch() bool { return r.Client.Partial || r.Type != nil && r.Type.Edits }

// Stored returns the object that the resource certainly keeps in a cluster, or nil.
func (r *Resource) Stored() *tree.Value {
	switch {
	case r.Certain == nil || r.Uncertain || r.IsPatch():
		return nil
	case r.WriteOnly != nil:
		return client.WithWriteOnly(r.Certain, r.WriteOnly, nil)
	}
	return r.Certain
}

// hideSecrets hides where each part of a manifest came from that is sensitive in its concealed tree.
func hideSecrets(args arguments, v *partial.Value, concealed *tree.Value) {
	switch {
	case !concealed.IsSensitive():
	case concealed.Len() == 0:
		args.Hide(v)
	case v.Kind() == tree.List:
		for i, item := range concealed.Items() {
			hideSecrets(args, v.Items()[i], item)
		}
	default:
		for _, f := range concealed.Fields() {
			hideSecrets(args, v.Dig(f.Key), f.Value)
		}
	}
}
