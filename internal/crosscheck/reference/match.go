package reference

import (
	"cmp"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Finding is a need that is not met. [Object.Locate] turns it into a diagnostic.
type Finding struct {
	// IsAbsent is set if the target is not there, so that any object of the cluster may yet explain it.
	IsAbsent bool
	// Namespace is set if what is absent is the object's own Namespace.
	Namespace string

	// need counts the object's needs. isAtNamespace and label narrow the place, where they can.
	need                      int
	isAtNamespace             bool
	label                     string
	message, suggestion, help string
}

// Check returns the needs of an object that are all but certainly not met.
func (x *Index) Check(o *Object) (found []Finding) {
	v := x.viewFrom(o)
	for i, n := range x.needsOf(o) {
		var finding *Finding
		switch targets, isMet := v.find(n); {
		case isMet:
		case len(targets) > 0:
			finding = v.lacking(n, targets)
		case n.part == "":
			finding = x.absent(v, n)
		}
		if finding != nil {
			finding.need = i
			found = append(found, *finding)
		}
	}
	return found
}

// needsOf adds the object's Namespace to its needs, if the repository is complete.
func (x *Index) needsOf(o *Object) []need {
	if !x.IsComplete || o.namespace == "" || o.namespace == unknown || o.isUncertain {
		return o.needs
	}
	return append(slices.Clip(o.needs), need{to: namespace, name: o.namespace})
}

// A Lead says which files may bear on a need that is not met.
type Lead struct {
	// Name is that of the target, or a label's value.
	Name string
}

// Words returns the texts of which a file has one, if it has the name or a near miss of it.
func (l Lead) Words() []string { return halves(l.Name) }

// Leads returns where to look for the targets that an object does not find in the index.
func (x *Index) Leads(o *Object) (leads []Lead) {
	v := x.viewFrom(o)
	for _, n := range x.needsOf(o) {
		if _, isMet := v.find(n); isMet {
			continue
		}
		lead := Lead{object.StableName(n.to.name, n.name)}
		if n.to == anyPod {
			lead.Name = slices.MaxFunc(valuesOf(n.selector), func(a, b string) int { return len(a) - len(b) })
		}
		leads = append(leads, lead)
	}
	return leads
}

// find returns the objects that a need may mean. It reports true, and may return none, if nothing is to be said of the need.
func (v view) find(n need) (targets []*Object, isMet bool) {
	shelf, name := v.shelf(n.to), n.name
	if n.to == anyPod {
		name = slices.MinFunc(n.selector, func(a, b string) int { return size(shelf.in(n.namespace, a)) - size(shelf.in(n.namespace, b)) })
	}
	// collect reports whether the need is met.
	collect := func(objects []*Object) bool {
		for _, o := range objects {
			if (n.to != anyPod || o.pods.mayMatch(n.selector)) && v.sees(o) {
				if targets = append(targets, o); n.part == "" || n.part != unknown && o.parts.mayHave(n.part) {
					return true
				}
			}
		}
		return false
	}
	// Many environments may define one name, and then the object's own has the answer.
	own := shelf.objects[slot{v.from.place.Folder, n.namespace, name}]
	if len(own) > mostCandidates || collect(own) {
		return targets, true
	}
	lists := shelf.in(n.namespace, name)
	if targets != nil && n.to != anyPod && n.namespace != "" {
		lists[0] = nil
	}
	candidates := lists[:]
	if n.to == anyPod {
		vague := shelf.in(n.namespace, unknown)
		candidates = append(candidates, vague[:]...)
	}
	for _, objects := range candidates {
		if len(objects) > mostCandidates || collect(objects) {
			return targets, true
		}
	}
	return targets, targets == nil && isBuiltIn(n)
}

func size(lists [3][]*Object) int { return len(lists[0]) + len(lists[1]) + len(lists[2]) }

// surely returns a target that is all but certainly what a need means, or nil. Of several it takes the same in any order.
func (v view) surely(n need, targets []*Object) *Object {
	targets = slices.DeleteFunc(slices.Clone(targets), func(o *Object) bool {
		return !v.isSurelyIn(o, n.namespace) || n.to == anyPod && o.pods.isVague() && !(&pods{labels: o.pods.labels}).mayMatch(n.selector)
	})
	if len(targets) == 0 {
		return nil
	}
	return slices.MinFunc(targets, func(a, b *Object) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.kind().name, b.kind().name), slices.Compare(a.parts.names, b.parts.names))
	})
}

// exact returns the target of a need, whatever its parts are, if it is all but certainly there.
func (v view) exact(n need) *Object {
	n.part = unknown // which none has, so that all are returned
	targets, _ := v.find(n)
	return v.surely(n, targets)
}

// lacking explains a part that no target has.
func (v view) lacking(n need, targets []*Object) *Finding {
	target := v.surely(n, targets)
	if target == nil || v.mayBeAdded(n, target) {
		return nil
	}
	found := &Finding{suggestion: target.parts.closest(n.part), help: "correct it here, or add it there"}
	switch n.to {
	case anyPod:
		found.message = "no pod that the selector matches has a port named " + tree.Quote(n.part)
		found.help = "give a port of the " + describe(target.kind(), target.name) + " that name, or write the port's number here"
	case service:
		port := n.part
		if !isNumber(port) {
			port = "named " + tree.Quote(port)
		}
		found.message, found.help = "the "+describe(n.to, n.name)+" has no port "+port, "use one of its own ports, not a targetPort: "+someOf(target.parts.names)
	case gateway:
		found.message, found.help = "the "+describe(n.to, n.name)+" has no listener "+tree.Quote(n.part), "its listeners are "+someOf(target.parts.names)
	default:
		found.message = "the " + describe(n.to, n.name) + " has no key " + tree.Quote(n.part)
		found.help = "correct the key, add it there, or set optional: true if the pod can do without"
	}
	return found
}

// describe leaves out a generator's hash, so that the overlays of one base share a fault.
func describe(k kind, name string) string {
	if name == "" || name == unknown {
		return k.name
	}
	return k.name + " " + tree.Quote(object.StableName(k.name, name))
}

func someOf(names []string) string {
	const most = 12
	if len(names) > most {
		names = append(slices.Clip(names[:most]), "and more")
	}
	return tree.Shorten(strings.Join(names, ", "), longestName)
}

func valuesOf(labels []string) (values []string) {
	for _, label := range labels {
		_, value, _ := strings.Cut(label, "=")
		values = append(values, value)
	}
	return values
}

// Locate returns the diagnostics of an object's findings, given the manifest that it was read from.
func (o *Object) Locate(manifest *tree.Value, findings []Finding) (located diag.List) {
	add := func(found Finding, path diag.Path) {
		located = append(located, diag.Diagnostic{Severity: diag.Warning, Code: diag.CodeReference, Path: path,
			Position: manifest.Locate(path, false).Position(), Message: found.message, Suggestion: found.suggestion, Help: found.help})
	}
	count := 0
	o.eachNeed(manifest, func(_ need, at site) {
		if len(findings) > 0 && findings[0].need == count {
			add(findings[0], findings[0].pathAt(at))
			findings = findings[1:]
		}
		count++
	})
	if len(findings) > 0 && findings[0].Namespace != "" {
		add(findings[0], diag.Path{diag.Key("metadata"), diag.Key("namespace")})
	}
	return located
}

func (f Finding) pathAt(at site) diag.Path {
	switch {
	case f.isAtNamespace && at.namespace != nil:
		return at.namespace
	case f.label != "" && !at.isOneLabel:
		return slices.Concat(at.path, diag.Path{diag.Key(f.label)})
	}
	return slices.Clone(at.path)
}
