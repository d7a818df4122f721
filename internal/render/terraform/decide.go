package terraform

import (
	"cmp"
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// An errorKey is the same for one mistake in two variants of a manifest, where
// its path may have other indexes.
type errorKey struct {
	code     diag.Code
	position diag.Position
	field    string
}

func keyOf(found diag.Diagnostic) errorKey {
	key := errorKey{code: found.Code, position: found.Position}
	if len(found.Path) > 0 {
		key.field, _ = found.Path[len(found.Path)-1].Key()
	}
	return key
}

func keysOf(found diag.List) map[errorKey]bool {
	keys := make(map[errorKey]bool, len(found))
	for _, diagnostic := range found {
		keys[keyOf(diagnostic)] = true
	}
	return keys
}

// A decider judges one instance.
type decider struct {
	*Input
	instance
	judge render.Judge
}

// decide gives one verdict on all the values that the instance may have.
func (d decider) decide() render.Verdict {
	resource := d.resource
	verdict := render.Verdict{APIVersion: resource.APIVersion, Kind: resource.Kind, Skip: render.Unknown}
	if excess := d.tooManyFindings(); excess != nil {
		verdict.Reason, verdict.Diagnostics = excess.Message, diag.List{*excess}
		return verdict
	}
	found := slices.Clone(resource.Diagnostics)
	seen := map[errorKey]int{}
	for i, value := range resource.Values {
		variant := d.judgeAgainstBase(value, i)
		for _, diagnostic := range variant.Diagnostics {
			if resource.Tolerates(diagnostic.Code) {
				diagnostic.Severity = diag.Warning
			}
			if first, repeated := seen[keyOf(diagnostic)]; !repeated || first == i {
				seen[keyOf(diagnostic)], found = i, append(found, diagnostic)
			}
		}
		if i == 0 || tellsMore(variant, verdict) {
			verdict = variant
		}
	}
	verdict.Diagnostics = d.warnIfAvoidable(verdict, found)
	if duplicate := d.root.Duplicate(resource, scopeOf(verdict)); duplicate != nil {
		verdict.Diagnostics = append(verdict.Diagnostics, *duplicate)
	}
	switch {
	case resource.Unread != "" && verdict.Schema != nil && !verdict.Diagnostics.HasErrors():
		verdict.Schema, verdict.Skip, verdict.Reason = nil, render.Unknown, resource.Unread
	case resource.Type != nil && resource.Type.Edits && verdict.Skip == render.NoSchema: // it needs no CRD to be right
		verdict.Diagnostics = resource.Diagnostics
	case verdict.Skip == render.Unknown:
		verdict.Reason = cmp.Or(resource.Reason, verdict.Reason, "it has no usable manifest with the values at hand")
	}
	return verdict
}

func scopeOf(verdict render.Verdict) kinds.Scope {
	if verdict.Schema == nil {
		return kinds.Namespaced
	}
	return verdict.Schema.Kind().Scope
}

func tellsMore(a, b render.Verdict) bool {
	return b.Schema == nil && (a.Schema != nil || a.Kind != "" && (b.Kind == "" || b.Skip == render.Unknown))
}

// judgeAgainstBase compares with the stored object only what is certain. A branch
// that is not taken, or a value that is overridden, differs from it and is no change.
func (d decider) judgeAgainstBase(value *tree.Value, variant int) render.Verdict {
	certain := d.resource.Certain
	if variant > 0 || certain == nil || d.resource.Create {
		return d.judgeValue(value, asCreate)
	}
	verdict := d.judgeValue(value, asUpdate)
	if verdict.Old == nil || certain == value || !verdict.Diagnostics.HasErrors() {
		return verdict
	}
	kept := keysOf(slices.Concat(d.judgeValue(value, asCreate).Diagnostics, d.judgeValue(certain, asUpdate).Diagnostics))
	verdict.Diagnostics = slices.DeleteFunc(verdict.Diagnostics, func(found diag.Diagnostic) bool { return !kept[keyOf(found)] })
	return verdict
}

type operation bool

const (
	asCreate operation = true
	// asUpdate is a create too if no stored object is known.
	asUpdate operation = false
)

// judgeValue keeps the errors that hold however many items a list's unknown part has.
func (d decider) judgeValue(value *tree.Value, as operation) render.Verdict {
	verdict := d.send(value, as)
	if shortest := partial.Shortest(value); len(verdict.Diagnostics) > 0 && shortest != value {
		shared := keysOf(d.send(shortest, as).Diagnostics)
		verdict.Diagnostics = slices.DeleteFunc(verdict.Diagnostics, func(found diag.Diagnostic) bool { return !shared[keyOf(found)] })
	}
	return verdict
}

func (d decider) send(value *tree.Value, as operation) render.Verdict {
	request := render.Request{Value: value, Client: &d.resource.Client, Create: bool(as)}
	if as == asUpdate {
		request.Old = d.resource.Old
	}
	verdict := d.judge(request)
	if verdict.Schema == nil {
		return verdict
	}
	root := verdict.Schema.Kind().Root
	if d.resource.WriteOnly != nil { // the merge needs the schema
		request.Value = client.WithWriteOnly(value, d.resource.WriteOnly, root)
		verdict = d.judge(request)
	}
	if verdict.Old.IsSensitive() { // a finding may name a key that only the stored object has
		source.Redact(verdict.Old, root, verdict.Diagnostics)
	}
	verdict.Diagnostics = append(d.resource.CheckDeclared(value, root), verdict.Diagnostics...)
	return verdict
}
