package reference

import (
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A word is the FNV-1a hash of a string, so that the index keeps no text that may be secret.
type word uint64

func wordOf(text string) word { return word(14695981039346656037).with(text) }

func (w word) with(text string) word {
	for i := range len(text) {
		w = (w ^ word(text[i])) * 1099511628211
	}
	return w
}

// A mark before a name says how an object is linked to it.
var (
	// held is a string of a custom resource, and prefix starts the name of what it may make.
	held, prefix = wordOf("held "), wordOf("prefix ")
	// told is a string in an annotation or on a command line, which may name a Secret, a ConfigMap or a key to be written.
	told = wordOf("told ")
	// claimed is the name of a StatefulSet's claims, less their number.
	claimed = wordOf("claimed ")
)

// readWords notes the names of what an object may make.
func (o *Object) readWords(manifest *tree.Value) {
	for _, annotation := range manifest.Dig("metadata", "annotations").Fields() {
		if text := annotation.Value.Text(); len(text) <= longestName && isForController(annotation.Key) {
			o.addTold(text)
		}
	}
	template, isWorkload := podTemplates[o.kind]
	switch {
	case isWorkload:
		o.readWorkload(manifest, dig(manifest, template).Get("spec"))
	case o.kind == ingress && asksForCertificate(manifest, nil):
		walk(manifest, "spec.tls.*.secretName", nil, func(name *tree.Value, _ diag.Path) { o.addTold(name.Text()) })
	case isCustom(o.kind.group) && table[o.kind] == nil: // a route only refers
		if o.makesAny = o.name == unknown; o.name != "" {
			o.words = append(o.words, prefix.with(o.name), prefix.with(strings.ToLower(o.kind.name)).with("-").with(o.name))
		}
		for _, field := range manifest.Fields() {
			if field.Key != "metadata" && field.Key != "apiVersion" && field.Key != "kind" {
				o.addHeld(field.Key, field.Value)
			}
		}
	}
	slices.Sort(o.words)
	o.words = slices.Clone(slices.Compact(o.words))
}

func (o *Object) readWorkload(manifest, pod *tree.Value) {
	for _, list := range containerLists {
		for _, container := range pod.Get(list).Items() {
			for _, steps := range [...]string{"command.*", "args.*", "env.*.value"} {
				walk(container, steps, nil, func(text *tree.Value, _ diag.Path) { o.addTold(text.Text()) })
			}
		}
	}
	walk(manifest, "spec.volumeClaimTemplates.*.metadata.name", nil, func(name *tree.Value, _ diag.Path) {
		o.words = append(o.words, claimed.with(name.Text()+"-"+o.name+"-"))
	})
}

func (o *Object) addTold(text string) {
	for name := range strings.FieldsFuncSeq(text, isOddInKey) {
		o.words = append(o.words, told.with(name))
	}
}

// addHeld adds each string of a custom resource. One like "shop/site-tls" counts in its parts too.
func (o *Object) addHeld(key string, value *tree.Value) {
	switch text := value.Text(); {
	case value.IsUnknown():
		o.makesAny = o.makesAny || key == "spec" || key == "name" || strings.HasSuffix(key, "Name") && !strings.HasSuffix(key, "ClassName")
	case text != "" && len(text) <= longestName:
		o.words = append(o.words, held.with(text))
		if before, after, isQualified := strings.Cut(text, "/"); isQualified {
			o.words = append(o.words, held.with(before), held.with(after))
		}
	}
	for _, item := range value.Items() {
		o.addHeld(key, item)
	}
	for _, field := range value.Fields() {
		o.addHeld(field.Key, field.Value)
	}
}

func (o *Object) has(w word) bool {
	_, has := slices.BinarySearch(o.words, w)
	return has
}

// Unseen is a part of a cluster whose objects are not known, such as a chart that is not pulled.
type Unseen struct {
	Place *Place
	// Reach is the one namespace in which it makes objects, and Kind their one kind. Each is empty if it is not known.
	Reach, Kind string
	// Within is the namespace of its deployer, which exists before it does.
	Within string
	// Mentions, if set, reports whether a name stands in its text, as it must if it makes that object.
	Mentions func(name string) bool
}

func (u *Unseen) mayMake(n need, name string) bool {
	if _, isWorkload := podTemplates[kind{"apps", u.Kind}]; u.Kind != "" && u.Kind != n.to.name && (n.to != anyPod || !isWorkload) {
		return false
	}
	return (n.to != namespace || n.name != u.Within) && (u.Mentions == nil || u.Mentions(name))
}

// mayBeMade reports whether something in sight may make the target of a need, under one of some names.
func (v view) mayBeMade(n need, names ...string) bool {
	reach := n.namespace
	if n.to == namespace {
		reach = n.name
	}
	for _, parts := range v.unseen.reaching(reach) {
		if len(parts) > mostCandidates || slices.ContainsFunc(parts, func(u *Unseen) bool { return v.meets(u.Place) && u.mayMake(n, names[0]) }) {
			return true
		}
	}
	isNear := func(o *Object) bool { return v.meets(o.place) }
	for _, shelf := range [...]*shelf{v.shelf(n.to), v.shelf(anyMaker)} {
		for _, objects := range shelf.in(n.namespace, unknown) {
			if len(objects) > mostCandidates || slices.ContainsFunc(objects, isNear) {
				return true
			}
		}
	}
	return slices.ContainsFunc(names, func(name string) bool { return v.hasMaker(n, name, func(*Object) bool { return true }) })
}

// hasMaker reports whether an object that passes a test is linked to a name, and can reach the namespace of a need.
func (v view) hasMaker(n need, name string, test func(*Object) bool) bool {
	words := []word{held.with(name)}
	for i, start := 0, prefix; i < min(len(name), longestName); i++ {
		start = start.with(name[i : i+1])
		words = append(words, start)
	}
	switch n.to {
	case secret, configMap:
		words = append(words, told.with(name))
	case claim:
		words = append(words, claimed.with(strings.TrimRight(name, "0123456789")))
	}
	return slices.ContainsFunc(words, func(w word) bool {
		makers := v.makersOf(w)
		return len(makers) > mostCandidates || slices.ContainsFunc(makers, func(o *Object) bool {
			return v.meets(o.place) && test(o) && o.reaches(n)
		})
	})
}

// reaches reports whether an object may make others where a need looks for one.
func (o *Object) reaches(n need) bool {
	switch {
	case n.to == namespace && o.namespace != n.name && o.has(held.with(n.name)):
		return true
	case n.to != namespace && (n.namespace == "" || o.namespace == n.namespace || o.has(held.with(n.namespace))):
		return true
	}
	return o.namespace == "" || o.namespace == unknown || isCustom(o.kind.group) && o.place.IsClusterScoped(o.apiVersion, o.kind.name)
}

// mayBeAdded reports whether something in sight may give a target the key or the port that it lacks.
func (v view) mayBeAdded(n need, target *Object) bool {
	if n.to == anyPod { // a custom workload may have more pods
		_, value, _ := strings.Cut(n.selector[0], "=")
		return v.hasMaker(n, value, func(o *Object) bool { return o.has(held.with(n.part)) })
	}
	return (n.to == secret || n.to == configMap) && (target.has(told.with(n.part)) || v.hasMaker(n, n.name, func(o *Object) bool { return o.has(held.with(n.part)) }))
}
