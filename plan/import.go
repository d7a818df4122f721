package plan

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	managed "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/planned"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
)

// Import returns the state for an ID like
// "apiVersion=v1,kind=Secret,namespace=web,name=tls", in any order. Read fills it in.
//
// The first write after an import takes the manifest's fields over from their
// managers, so that they can later be changed and removed.
func Import(id string) (State, error) {
	parts := map[string]any{}
	refuse := func(format string, args ...any) (State, error) {
		return State{}, fmt.Errorf("the import ID %s; write it like apiVersion=v1,kind=Secret,namespace=web,name=tls", fmt.Sprintf(format, args...))
	}
	for part := range strings.SplitSeq(id, ",") {
		key, value, _ := strings.Cut(strings.TrimSpace(part), "=")
		switch {
		case key != "apiVersion" && key != "kind" && key != "namespace" && key != "name":
			return refuse("has the unknown part %s", tree.Quote(key))
		case parts[key] != nil:
			return refuse("has %s twice", key)
		case value != "":
			parts[key] = value
		}
	}
	for _, key := range [...]string{"apiVersion", "kind", "name"} {
		if parts[key] == nil {
			return refuse("has no %s", key)
		}
	}
	object, _ := tree.FromGo(map[string]any{"apiVersion": parts["apiVersion"], "kind": parts["kind"],
		"metadata": map[string]any{"name": parts["name"], "namespace": parts["namespace"]}})
	return State{Manifest: tftypes.NewValue(tftypes.DynamicPseudoType, nil), Object: tfvalue.Build(object, nil)}, nil
}

// Describe is Read that also gives an imported resource a manifest, from which Terraform
// can generate its configuration: the live object without the server's own fields and
// defaults, and without a Secret's values. That claims no field. The first write is still
// that of an import, so what the configuration leaves out stays on the object.
func (p Planner) Describe(prior State, live map[string]any) (State, error) {
	state, err := p.Read(prior, live)
	if err != nil || isSet(prior.Manifest) {
		return state, err
	}
	object, k, err := p.identify(live)
	if err != nil {
		return prior, err
	}
	memory, _ := readPrivate(state.Private) // Read wrote it
	memory.Imported = true
	state.Manifest, state.Private = tfvalue.Build(view{}.visible(withoutCopies(asWritten(object, k)), nil, nil, k.root()), nil), memory.bytes()
	return state, nil
}

// withoutCopies drops the annotations in which tools keep a manifest as JSON. A configuration's
// marks would not reach a sensitive value in there, so the import's plan would show it.
func withoutCopies(object *tree.Value) *tree.Value {
	return fieldpath.Keys("metadata", "annotations").Replace(object, func(annotations *tree.Value) *tree.Value {
		kept := annotations.MapFields(func(annotation tree.Field) *tree.Value {
			var copied struct{ Metadata, Spec, Data any }
			if json.Unmarshal([]byte(annotation.Value.Text()), &copied) == nil && (copied.Metadata != nil || copied.Spec != nil || copied.Data != nil) {
				return nil
			}
			return annotation.Value
		})
		if kept.Len() == 0 {
			return nil
		}
		return kept
	})
}

// asWritten returns a live object without the server's own fields and defaults.
func asWritten(live *tree.Value, k kind) *tree.Value {
	all, _ := ownersOf(live) // the caller has read them
	written := stored.WithoutBookkeeping(stored.WithoutServerFields(live, k.Kind))
	written = withoutClusterValues(conform.Lenient(written, k.root()), k, all)
	return withoutZeros(withoutDefaults(written, k.root()), k.root())
}

// clusterValues holds, by built-in kind, the fields that the cluster fills in unless someone sets them.
var clusterValues = map[string]string{
	"Job": "spec.selector spec.template.metadata.labels.controller-uid spec.template.metadata.labels.job-name " +
		"spec.template.metadata.labels.batch.kubernetes.io/controller-uid spec.template.metadata.labels.batch.kubernetes.io/job-name " +
		"metadata.labels.controller-uid metadata.labels.job-name metadata.labels.batch.kubernetes.io/controller-uid metadata.labels.batch.kubernetes.io/job-name",
	"Namespace":             "spec.finalizers",
	"PersistentVolume":      "spec.claimRef",
	"PersistentVolumeClaim": "spec.volumeName",
	"Pod":                   "spec.nodeName spec.priority spec.preemptionPolicy spec.tolerations",
	"Service":               "spec.clusterIP spec.clusterIPs spec.ipFamilies spec.ipFamilyPolicy spec.healthCheckNodePort spec.ports[*].nodePort",
}

// neverWritten is what controllers and the server add to an object, whoever is credited with it.
var neverWritten = fieldpath.MustParse("metadata.finalizers", "metadata.ownerReferences", "metadata.generateName",
	"metadata.labels.kubernetes.io/metadata.name", "spec.volumeClaimTemplates[*].status")

func withoutClusterValues(object *tree.Value, k kind, all *owners) *tree.Value {
	people, controllers := managed.NewSet(), managed.NewSet()
	for _, o := range all.entries {
		if manager := o.manager(); manager == "kube-controller-manager" || manager == "kube-scheduler" {
			controllers = controllers.Union(o.fields)
		} else {
			people = people.Union(o.fields)
		}
	}
	var filled []fieldpath.Pattern
	if k.Kind != nil && k.Builtin {
		filled = fieldpath.MustParse(strings.Fields(clusterValues[k.Kind.Kind])...)
	}
	var dropped planned.Overlay
	for p := range partsOf(object, k.root()) {
		isAnnotation := len(p.path) == 3 && p.path[1] == diag.Key("annotations")
		if !overlaps(people, p.name) && p.value.Text() != "None" && (fieldpath.AnyCovers(filled, p.path) || isAnnotation && controllers.Has(p.name)) {
			dropped.Set(p.path, nil)
		}
	}
	object = dropped.Over(object)
	for _, pattern := range neverWritten {
		object = pattern.Replace(object, func(*tree.Value) *tree.Value { return nil })
	}
	return object
}

// withoutDefaults also drops those of spec that depend on the kind, such as a Job's.
func withoutDefaults(object *tree.Value, root *kinds.Node) *tree.Value {
	object = stored.WithoutDefaults(object, root)
	if root == nil || !root.GoTyped {
		return object
	}
	for _, field := range slices.Backward(object.Get("spec").Fields()) { // parallelism goes before completions, which follows from it
		shorter := object.With("spec", object.Get("spec").Without(field.Key))
		if field.Value.Len() == 0 && tree.Equal(stored.Defaults(shorter, root).Dig("spec", field.Key), field.Value) {
			object = shorter
		}
	}
	return object
}

// withoutZeros drops the empty values that a built-in kind's Go type writes out.
func withoutZeros(v *tree.Value, node *kinds.Node) *tree.Value {
	if node == nil {
		return v
	}
	v = v.MapItems(func(_ int, item *tree.Value) *tree.Value { return withoutZeros(item, node.Items) })
	return v.MapFields(func(field tree.Field) *tree.Value {
		if value := withoutZeros(field.Value, node.Field(field.Key)); !stored.Omitted(value, node, field.Key) {
			return value
		}
		return nil
	})
}
