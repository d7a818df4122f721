package plan

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
)

// Summary holds what configurations read of an object without taking on its sensitivity.
// A provider that wants them stores each as a computed attribute: three strings, and the
// dynamic status.
type Summary struct {
	// Namespace is null for a cluster-scoped kind.
	Name, Namespace, UID tftypes.Value
	// Status lacks the sensitive fields, and what the manifest itself sets there.
	Status tftypes.Value
}

// Summarize returns the state's Summary. A state that was stored without one gets it from Object.
func (s State) Summarize() Summary {
	if isSet(s.Summary.Name) {
		return s.Summary
	}
	summary := summaryOf(treeOf(dig(s.Object, "metadata")))
	if status := dig(s.Object, "status"); isSet(status) && !isSet(dig(s.Manifest, "status")) {
		summary.Status = status
	}
	return summary
}

func summaryOf(metadata *tree.Value) Summary {
	return Summary{textValue(metadata.Get("name")), textValue(metadata.Get("namespace")), textValue(metadata.Get("uid")),
		tftypes.NewValue(tftypes.DynamicPseudoType, nil)}
}

func textValue(v *tree.Value) tftypes.Value {
	switch {
	case v.IsUnknown():
		return tftypes.NewValue(tftypes.String, tftypes.UnknownValue)
	case isBlank(v):
		return tftypes.NewValue(tftypes.String, nil)
	}
	return tftypes.NewValue(tftypes.String, v.Literal())
}

func unknownSummary() Summary {
	return Summary{textValue(unknown()), textValue(unknown()), textValue(unknown()), unknownValue()}
}

// createdSummary takes nothing from a schema that may come or go before the apply.
func (e *edit) createdSummary() Summary {
	summary, metadata := unknownSummary(), e.written.Get("metadata")
	if metadata.Kind() != tree.Object {
		return summary
	}
	summary.Name = textValue(metadata.Get("name"))
	isIdentified := e.written.Get("apiVersion").Text() != "" && e.written.Get("kind").Text() != ""
	switch namespace := metadata.Get("namespace"); {
	case e.kind.stable && e.kind.Scope == kinds.ClusterScoped:
		summary.Namespace = textValue(nil)
	case !isIdentified || e.config.SettingsUnknown && !e.kind.stable:
	case !isBlank(namespace):
		summary.Namespace = textValue(namespace)
	case e.kind.stable && e.kind.Scope == kinds.Namespaced:
		summary.Namespace = textValue(newText(object.DefaultNamespace))
	}
	return summary
}

func (e *edit) updatedSummary() Summary {
	summary := e.settledSummary()
	if e.memory.Unseen || summary.UID.IsNull() {
		summary.UID = textValue(unknown())
	}
	isSameVersion := e.written.Get("apiVersion").Text() == treeOf(dig(e.prior.Object, "apiVersion")).Text()
	if e.config.Waits || e.config.SettingsUnknown || e.memory.Unseen || !isSameVersion || !e.written.Get("status").IsNull() || reveals(e.prior, e.config) {
		summary.Status = unknownValue()
	}
	return summary
}

func (e *edit) settledSummary() Summary {
	summary := e.prior.Summarize()
	summary.Status = e.view.status(summary.Status)
	return summary
}

// observedSummary returns the summary of a live object, from which the secrets were taken out.
func (e *edit) observedSummary(visible *tree.Value) Summary {
	summary, node := summaryOf(visible.Get("metadata")), e.kind.root().Field("status")
	status := visible.Get("status")
	for _, field := range e.want.Get("status").Fields() {
		status = status.Without(field.Key)
	}
	if !status.IsNull() && !tree.Equal(status, e.want.Get("status")) {
		summary.Status = e.view.status(tfvalue.Build(conform.Lenient(status, node), node))
	}
	return summary
}

// filledFrom takes the unknowns of a planned summary from an observed one.
func (s Summary) filledFrom(observed Summary) Summary {
	fill := func(planned, actual tftypes.Value) tftypes.Value {
		if planned.Type() == nil || !planned.IsKnown() {
			return actual
		}
		return planned
	}
	return Summary{fill(s.Name, observed.Name), fill(s.Namespace, observed.Namespace), fill(s.UID, observed.UID), fill(s.Status, observed.Status)}
}
