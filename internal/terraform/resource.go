package terraform

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// The resource types that hold a manifest.
const (
	kubernetesManifest = "kubernetes_manifest"
	morphManifest      = "morph_manifest"
	kubectlManifest    = "kubectl_manifest"
)

func isManifestType(name string) bool {
	return name == kubernetesManifest || name == morphManifest || name == kubectlManifest
}

func isManifest(b *block) bool { return b.kind == "resource" && isManifestType(b.labels[0]) }

// Resource is one instance of a resource block, or a module block that cannot be followed.
type Resource struct {
	Address, Type string
	// Block is the address without keys.
	Block string
	// File is the absolute path of the file with the block, and Pos its place.
	File string
	Pos  tree.Pos
	// Values are the manifests that it may have: one, or more if a condition is unknown.
	Values []*tree.Value
	// APIVersion and Kind are set if they are all that is known.
	APIVersion, Kind string
	// Reason says why the manifest, or its kind, is unknown.
	Reason string
	// Diagnostics are those of evaluation.
	Diagnostics diag.List
	// Sensitive is set if its source must not be shown.
	Sensitive bool
	// Baseline is nil if the manifest can rest on no value that is in doubt.
	Baseline *Baseline

	computedFields *tree.Value
	// declared holds the types of the unknowns in Values that have one.
	declared map[*tree.Value]cty.Type
	// tolerated holds the codes of errors that the block's other arguments let pass.
	tolerated       []diag.Code
	pastLimit, firm bool
	// absent is set if there is no such instance with the values at hand.
	absent bool
}

func (s *scope) newResource(b *block, key string) *Resource {
	return &Resource{Address: s.address + b.name + key, Block: s.blockAddress + b.name, Type: b.labels[0], File: b.file, Pos: b.pos}
}

func (s *scope) resource(b *block, instance instance) *Resource {
	resource := s.newResource(b, instance.key)
	uncertain := s.uncertain || instance.uncertain
	resource.absent = s.absent || instance.absent
	if instance.why != nil && len(instance.envs) == 0 {
		resource.Reason = instance.why.Message
	}
	resource.report(instance.why, s.uncertain)
	err := s.task(func() {
		for _, e := range instance.envs {
			manifest := e.manifest(b, resource)
			resource.reportAll(manifest, uncertain, manifest.textAt("kind") != "")
			for _, reading := range manifest.readings() {
				resource.take(reading)
			}
			resource.configure(func(name string) *value { return e.argument(b, name) })
		}
	})
	if err != nil {
		resource.Values, resource.Reason = nil, err.Error()
	}
	return resource
}

func (e *env) manifest(b *block, resource *Resource) *value {
	argument := "manifest"
	if resource.Type == kubectlManifest {
		argument = "yaml_body"
	}
	expr := b.attributes[argument]
	if expr == nil {
		return newUnknown(b.pos, because(b.pos, "the block has no %s argument", argument))
	}
	v := e.eval(expr)
	if resource.Type != kubectlManifest {
		return v
	}
	return e.yamlBody(v, e.argument(b, "override_namespace"), resource)
}

// argument returns null if the block does not set it.
func (e *env) argument(b *block, name string) *value {
	if expr := b.attributes[name]; expr != nil {
		return e.eval(expr)
	}
	return newNull(b.pos)
}

func (r *run) yamlBody(text, namespace *value, resource *Resource) *value {
	return r.across([]*value{text}, func(args []*value) *value {
		manifest, warnings := r.decode(args[0], parseAsKubectl, text.pos)
		if args[0] == text {
			resource.Diagnostics = append(resource.Diagnostics, warnings...)
		}
		metadata := manifest.field("metadata")
		if namespace.isEmpty() || metadata == nil || metadata.value.kind != tree.Object {
			return manifest
		}
		return manifest.with("metadata", metadata.value.with("namespace", namespace))
	})
}

func (v *value) with(key string, part *value) *value {
	pos := part.pos
	if old := v.field(key); old != nil {
		pos = old.pos
	}
	return newObject(append(slices.Clone(v.fields), field{key: key, pos: pos, value: part}), v.pos)
}

// take adds one reading of the manifest.
func (resource *Resource) take(manifest *value) {
	resource.Sensitive = resource.Sensitive || manifest.has(sensitive)
	if manifest.isUnknown() || manifest.isNull() {
		resource.explain("the manifest is not known", manifest.cause)
		if manifest.cause != nil && resource.Kind == "" {
			resource.APIVersion, resource.Kind = manifest.cause.identity["apiVersion"], manifest.cause.identity["kind"]
		}
		return
	}
	for _, key := range [...]string{"apiVersion", "kind"} {
		switch f := manifest.field(key); {
		case f == nil && manifest.open:
			resource.explain(key+" is not known", manifest.cause)
		case f == nil:
		case f.value.has(vague):
			resource.explain(key+" is not known", f.value.cause)
		case f.value.has(sensitive) && manifest.isAllSensitive():
			// The whole text was sensitive for a value in it. Its kind gives nothing away.
			manifest = manifest.with(key, f.value.withSensitivity(false))
		}
	}
	if resource.Type != kubectlManifest {
		resource.noteDeclared(manifest)
		resource.Values = append(resource.Values, manifest.toTree().AsFromTerraform())
		return
	}
	for _, item := range yamljson.Flatten(manifest.toTree(), nil) {
		resource.Values = append(resource.Values, item.Value)
	}
}

// Shortest returns one of Values without the unknown items that may stand for
// no item at all. It returns the value itself if it has none.
func Shortest(manifest *tree.Value) *tree.Value {
	if !manifest.HasUnknown() {
		return manifest
	}
	isOptional := func(item *tree.Value) bool { return item.IsUnknown() && item.IsOpen() }
	return manifest.Rewrite(func(part *tree.Value) *tree.Value {
		if !slices.ContainsFunc(part.Items(), isOptional) {
			return part
		}
		return tree.NewList(slices.DeleteFunc(slices.Clone(part.Items()), isOptional), part.Pos())
	})
}

func (v *value) isAllSensitive() bool {
	metadata := v.field("metadata")
	return metadata == nil || metadata.value.has(sensitive)
}

func (resource *Resource) explain(what string, why *cause) {
	if why != nil {
		what = fmt.Sprintf("%s: %s", what, why.Message)
	}
	resource.Reason = cmp.Or(resource.Reason, what)
}

// reportAll reports the failures that made parts of a manifest unknown. A file
// that only fills a field is often a secret or made by a script, and absent
// from a fresh checkout on purpose.
func (resource *Resource) reportAll(v *value, uncertain, kindIsKnown bool) {
	seen := map[*cause]bool{}
	var visit func(*value)
	visit = func(v *value) {
		if !v.cause.isReported() {
			return
		}
		if !v.isCollection() && !seen[v.cause] {
			seen[v.cause] = true
			resource.report(v.cause, v.cause.missingFile && (uncertain || kindIsKnown))
		}
		for _, item := range v.items {
			visit(item)
		}
		for _, f := range v.fields {
			visit(f.value)
		}
	}
	visit(v)
}

func (resource *Resource) report(why *cause, asWarning bool) {
	if !why.isReported() {
		return
	}
	found := why.Diagnostic
	if asWarning && why.missingFile {
		found.Severity = diag.Warning
	}
	resource.pastLimit, resource.firm = resource.pastLimit || why.pastLimit, resource.firm || why.firm
	resource.Diagnostics = append(resource.Diagnostics, found)
}
