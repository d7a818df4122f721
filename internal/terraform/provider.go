package terraform

import (
	"slices"
	"strconv"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// configure reads the arguments that bear on how a manifest is judged.
func (resource *Resource) configure(argument func(name string) *value) {
	resource.computedFields, resource.tolerated = argument("computed_fields").toTree(), nil
	if resource.Type != kubectlManifest {
		return
	}
	is := func(name, truth string) bool { return argument(name).toTree().Literal() == truth }
	if is("validate_schema", "false") && !is("server_side_apply", "true") {
		resource.tolerated = append(resource.tolerated, diag.CodeUnknownField)
	}
	// These are how code patches an object that something else has made.
	if is("apply_only", "true") || is("server_side_apply", "true") && is("force_conflicts", "true") {
		resource.tolerated = append(resource.tolerated, diag.CodeRequired)
	}
}

// Tolerates reports whether the block's other arguments make an error of this code a warning.
func (resource *Resource) Tolerates(code diag.Code) bool {
	return slices.Contains(resource.tolerated, code)
}

// AsSent returns one of the resource's values as its provider sends it to the
// server, and what that provider itself refuses. Only kubernetes_manifest has
// rules of its own.
func (resource *Resource) AsSent(manifest *tree.Value, kind *kinds.Kind) (*tree.Value, diag.List) {
	w := providerWalker{Collector: findings.New(manifest), computed: resource.computedFields}
	if len(resource.declared) > 0 {
		resource.checkDeclared(w.Collector, manifest, kind.Root)
	}
	if resource.Type != kubernetesManifest {
		return manifest, w.Diagnostics()
	}
	if status := manifest.Get("status"); status != nil {
		w.Errorf(diag.CodeTerraform, "kubernetes_manifest forbids status, even if it is null").
			Below(diag.Key("status")).AtKey().WithHelp("remove it")
		manifest = manifest.Without("status")
	}
	manifest = w.namespace(manifest, kind)
	return w.value(manifest, kind.Root), w.Diagnostics()
}

type providerWalker struct {
	*findings.Collector
	computed *tree.Value
}

func (w *providerWalker) namespace(manifest *tree.Value, kind *kinds.Kind) *tree.Value {
	metadata := manifest.Get("metadata")
	namespace, path := metadata.Get("namespace"), diag.Path{diag.Key("metadata"), diag.Key("namespace")}
	switch {
	case metadata.Kind() != tree.Object || namespace.IsUnknown() || namespace == nil && metadata.IsOpen():
	case kind.Scope == kinds.ClusterScoped && !namespace.IsNull():
		w.Errorf(diag.CodeTerraform, "kubernetes_manifest forbids a namespace on %s, which is cluster-scoped", kind.Kind).
			Below(path...).AtKey().WithHelp("remove it, or make it null")
		return manifest.With("metadata", metadata.Without("namespace"))
	case kind.Scope == kinds.Namespaced && (namespace.IsNull() || namespace.Literal() == "" && namespace.Kind() == tree.String) && !misspellsNamespace(metadata):
		w.Errorf(diag.CodeTerraform, "kubernetes_manifest requires a namespace on %s", kind.Kind).
			Below(path...).WithHelp(`add namespace = "default", or another`)
	}
	return manifest
}

// misspellsNamespace keeps one mistake from being reported twice.
func misspellsNamespace(metadata *tree.Value) bool {
	return slices.ContainsFunc(metadata.Fields(), func(f tree.Field) bool {
		return f.Key != "namespace" && suggest.Closest(f.Key, slices.Values([]string{"namespace"})) != "" && f.Key != "name"
	})
}

func (w *providerWalker) value(v *tree.Value, node *kinds.Node) *tree.Value {
	switch {
	case node == nil:
	case v.Kind() == tree.Object:
		return v.MapFields(func(f tree.Field) *tree.Value { return w.child(diag.Key(f.Key), f.Value, node.Field(f.Key)) })
	case v.Kind() == tree.List:
		return v.MapItems(func(i int, item *tree.Value) *tree.Value { return w.child(diag.Index(i), item, node.Items) })
	case node.Shape == kinds.IntOrString:
		if n, err := strconv.ParseInt(v.Text(), 10, 64); err == nil {
			return tree.NewInt(n, v.Pos()).Replacing(v)
		}
	case node.Shape == kinds.Quantity && node.GoTyped:
		w.quantity(v)
	}
	return v
}

func (w *providerWalker) child(step diag.Step, v *tree.Value, node *kinds.Node) *tree.Value {
	w.Push(step)
	defer w.Pop()
	return w.value(v, node)
}

func (w *providerWalker) quantity(v *tree.Value) {
	quantity, parses := conform.Quantity(v)
	if !parses || quantity.String() == v.Literal() || w.isComputed() {
		return
	}
	respelt := tree.NewString(quantity.String(), v.Pos()).Replacing(v).Show()
	w.Warnf(diag.CodeTerraform, "the server respells %s as %s, and kubernetes_manifest then fails with an inconsistent result", v.Show(), respelt).
		WithHelp("write it as the server does, or list the field in computed_fields")
}

// isComputed reports whether computed_fields names the current path or one above it.
func (w *providerWalker) isComputed() bool {
	if w.computed.HasUnknown() {
		return true
	}
	dotted := strings.NewReplacer(`["`, ".", `"]`, "", "[", ".", "]", "")
	here := dotted.Replace(w.Path().String()) + "."
	return slices.ContainsFunc(w.computed.Strings(), func(path string) bool { return strings.HasPrefix(here, dotted.Replace(path)+".") })
}
