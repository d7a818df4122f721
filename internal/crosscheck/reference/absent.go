package reference

import (
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// absent explains a target that is not there, or returns nil if it may well be made elsewhere.
func (x *Index) absent(v view, n need) *Finding {
	if x.Held != nil {
		if _, isHeld := x.Held.viewFrom(v.from).find(n); isHeld {
			return nil
		}
	}
	var before *Object
	if x.Before != nil && n.to != namespace {
		before = x.Before.viewFrom(v.from).exact(n)
	}
	explain := v.absentName
	if n.to == anyPod {
		explain = v.absentPods
	}
	found, names := explain(n, before)
	if found.help == "" && !x.IsComplete || v.mayBeMade(n, names...) {
		return nil
	}
	if n.to == namespace {
		if found.Namespace = n.name; v.from.isClusterScoped() {
			return nil
		}
	}
	if found.IsAbsent = true; found.help == "" {
		found.help = "add it to the repository; --complete says that nothing else makes it"
	}
	return &found
}

// absentName words a finding, which has a help only if more speaks for it than the absence. It returns the names to look for makers by.
func (v view) absentName(n need, before *Object) (Finding, []string) {
	target := describe(n.to, n.name)
	found := Finding{message: "nothing makes the " + target, suggestion: v.nearName(n)}
	switch {
	case before != nil:
		found.message, found.help = "this change removes the "+target+", which is still needed here", "keep it, or change this reference too"
	case v.generated(n) != nil:
		found.message = "kustomize adds a hash to the name of the " + target + ", but not to this reference"
		found.suggestion, found.help = "", "generate it in the same kustomization and namespace as this object, or set disableNameSuffixHash"
	case found.suggestion != "":
		found.help = "correct the name; if it is right and made elsewhere, add the comment: morphcheck:ignore reference"
	default:
		if other := v.otherNamespace(n); other != "" {
			found.message = "the " + target + " is in the namespace " + tree.Quote(other) + ", not in " + tree.Quote(n.namespace)
			found.help, found.isAtNamespace = "put both in one namespace, or name the other one where the reference can", true
		}
	}
	return found, []string{n.name}
}

// nearName returns the first near miss that is in the target's place, or "".
func (v view) nearName(n need) string {
	for _, name := range v.shelf(n.to).spelling.near(n.name) {
		if meant := (need{to: n.to, namespace: n.namespace, name: name}); v.exact(meant) != nil || v.generated(meant) != nil {
			return name
		}
	}
	for _, name := range slices.Concat(builtIn[n.to][""], builtIn[n.to][n.namespace]) {
		if isNearMiss(n.name, name) {
			return name
		}
	}
	return ""
}

// generated returns the object that would be a need's target if kustomize had given its name no hash.
func (v view) generated(n need) *Object {
	objects := v.shelf(n.to).generated[n.name]
	for _, o := range objects[:min(len(objects), mostCandidates)] {
		isThere := v.isSurelyIn(o, n.namespace) && (o.namespace == n.namespace || o.namespace == "" || n.namespace == "")
		if len(objects) <= mostCandidates && isThere && v.meets(o.place) {
			return o
		}
	}
	return nil
}

// otherNamespace returns the first namespace that has the target's name, or "" if that says nothing.
func (v view) otherNamespace(n need) (first string) {
	others := v.shelf(n.to).objects[slot{every, every, n.name}]
	if n.namespace == "" || len(others) > mostCandidates {
		return ""
	}
	for _, o := range others {
		switch {
		case !v.meets(o.place) || o.isUncertain:
		case o.isCopied || v.hasOwnUse(n, o.namespace):
			return ""
		case first == "" || o.namespace < first:
			first = o.namespace
		}
	}
	if n.to == role && slices.Contains(builtIn[role]["kube-system"], n.name) {
		return "kube-system"
	}
	return first
}

// hasOwnUse reports whether the object, or a twin of it, means the name in another namespace as well.
// Each namespace then has its own, as stages and tenants do, and this one may be made by hand.
func (v view) hasOwnUse(n need, other string) bool {
	if n.namespace == v.from.namespace && v.shelf(v.from.kind()).objects[slot{every, other, v.from.name}] != nil {
		return true
	}
	return len(v.from.needs) > mostCandidates || slices.ContainsFunc(v.from.needs, func(own need) bool {
		return own.to == n.to && own.name == n.name && own.namespace == other
	})
}

// absentPods is absentName for a selector.
func (v view) absentPods(n need, before *Object) (Finding, []string) {
	found := Finding{message: "the selector matches no pod"}
	if before != nil {
		found.message = "with this change the selector matches no pod; it matched the " + describe(before.kind(), before.name)
		found.help = "keep their labels, or change the selector too"
	}
	for i, label := range n.selector[:min(len(n.selector), mostLabels)] {
		for _, near := range v.shelf(anyPod).spelling.near(label) {
			meant := need{to: anyPod, namespace: n.namespace, selector: slices.Clone(n.selector)}
			meant.selector[i] = near
			if workload := v.exact(meant); workload != nil {
				key, value, _ := strings.Cut(label, "=")
				nearKey, nearValue, _ := strings.Cut(near, "=")
				if found.label = key; nearKey == key {
					found.suggestion = nearValue
				}
				found.help = "it would match the " + describe(workload.kind(), workload.name) + " with the label " + nearKey + ": " + nearValue
				return found, []string{value}
			}
		}
	}
	return found, valuesOf(n.selector)
}

// mostLabels bounds the labels of one selector that are tried for a near miss.
const mostLabels = 20
