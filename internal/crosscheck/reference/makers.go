package reference

import (
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// A word is the FNV-1a hash of a string, so that the index keeps no text that may be secret. A collision can only excuse a name.
type word uint32

func wordOf(text string) word { return word(2166136261).with(text) }

func (w word) with(text string) word {
	for i := range len(text) {
		w = (w ^ word(text[i])) * 16777619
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

// wordReader gathers the names of what an object may make.
type wordReader struct {
	words    []word
	makesAny bool
}

var wordReaders = sync.Pool{New: func() any { return new(wordReader) }}

func (o *Object) readWords(manifest *tree.Value) {
	r := wordReaders.Get().(*wordReader)
	defer wordReaders.Put(r)
	*r = wordReader{words: r.words[:0]}
	for _, annotation := range manifest.Dig("metadata", "annotations").Fields() {
		if text := annotation.Value.Text(); len(text) <= longestName && isForController(annotation.Key) {
			r.addTold(text)
		}
	}
	switch k := o.kind(); {
	case o.pods != nil:
		r.addPod(dig(manifest, podTemplates[k]).Get("spec"))
		for _, template := range manifest.Dig("spec", "volumeClaimTemplates").Items() {
			r.words = append(r.words, claimed.with(template.Dig("metadata", "name").Text()+"-"+o.name+"-"))
		}
	case k == ingress && asksForCertificate(manifest, nil):
		for _, tls := range manifest.Dig("spec", "tls").Items() {
			r.addTold(tls.Get("secretName").Text())
		}
	case isCustom(k.group) && table[k] == nil: // a route only refers
		if r.makesAny = o.name == unknown; o.name != "" {
			r.words = append(r.words, prefix.with(o.name), prefix.with(strings.ToLower(k.name)).with("-").with(o.name))
		}
		for _, field := range manifest.Fields() {
			if field.Key != "metadata" && field.Key != "apiVersion" && field.Key != "kind" {
				r.addHeld(field.Key, field.Value)
			}
		}
	}
	slices.Sort(r.words)
	o.words, o.makesAny = append([]word(nil), slices.Compact(r.words)...), r.makesAny
}

func (r *wordReader) addPod(spec *tree.Value) {
	for _, list := range containerLists {
		for _, container := range spec.Get(list).Items() {
			for _, field := range [...]string{"command", "args"} {
				for _, argument := range container.Get(field).Items() {
					r.addTold(argument.Text())
				}
			}
			for _, variable := range container.Get("env").Items() {
				r.addTold(variable.Get("value").Text())
			}
		}
	}
}

func (r *wordReader) addTold(text string) {
	for name := range strings.FieldsFuncSeq(text, isOddInKey) {
		r.words = append(r.words, told.with(name))
	}
}

// addHeld adds each string of a custom resource. One like "shop/site-tls" counts in its parts too.
func (r *wordReader) addHeld(key string, value *tree.Value) {
	switch value.Kind() {
	case tree.Unknown:
		r.makesAny = r.makesAny || key == "spec" || key == "name" || strings.HasSuffix(key, "Name") && !strings.HasSuffix(key, "ClassName")
	case tree.String:
		if text := value.Text(); len(text) <= longestName && !strings.Contains(text, " ") {
			r.words = append(r.words, held.with(text))
			if before, after, isQualified := strings.Cut(text, "/"); isQualified && before != "" && !strings.Contains(after, "/") {
				r.words = append(r.words, held.with(before), held.with(after))
			}
		}
	case tree.List:
		for _, item := range value.Items() {
			r.addHeld(key, item)
		}
	case tree.Object:
		for _, field := range value.Fields() {
			r.addHeld(field.Key, field.Value)
		}
	}
}

func (o *Object) has(w word) bool {
	_, has := slices.BinarySearch(o.words, w)
	return has
}

// Unseen is a part of a cluster whose objects are not known, such as a chart that is not pulled.
type Unseen struct {
	Place *Place
	// Reach is the one namespace in which it makes objects, or empty if that is not known.
	Reach string
	// Within is the namespace of its deployer, which exists before it does.
	Within string
	// Mentions, if set, reports whether a name stands in its text, as it must if it makes that object.
	Mentions func(name string) bool
}

func (u *Unseen) mayMake(n need, name string) bool {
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
	return slices.ContainsFunc(names, func(name string) bool {
		return slices.ContainsFunc(linksTo(n.to, name), func(w word) bool { return v.hasMaker(n, w) })
	})
}

// linksTo returns the words by which an object shows that it may make a target of a kind and a name.
func linksTo(k kind, name string) []word {
	words := []word{held.with(name)}
	for i, start := 0, prefix; i < min(len(name), longestName); i++ {
		start = start.with(name[i : i+1])
		words = append(words, start)
	}
	switch k {
	case secret, configMap:
		words = append(words, told.with(name))
	case claim:
		words = append(words, claimed.with(strings.TrimRight(name, "0123456789")))
	}
	return words
}

// hasMaker reports whether an object has a word and one of some others, if any are given, and can reach the namespace of a need.
func (v view) hasMaker(n need, w word, others ...word) bool {
	makers := v.makersOf(w)
	return len(makers) > mostCandidates || slices.ContainsFunc(makers, func(o *Object) bool {
		return (others == nil || slices.ContainsFunc(others, o.has)) && v.meets(o.place) && o.reaches(n)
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
	return o.namespace == "" || o.namespace == unknown || isCustom(o.kind().group) && o.isClusterScoped()
}

// mayBeAdded reports whether something in sight may give a target the key or the port that it lacks.
func (v view) mayBeAdded(n need, target *Object) bool {
	if n.to == anyPod { // a custom workload may have more pods
		_, value, _ := strings.Cut(n.selector[0], "=")
		return v.hasMaker(n, held.with(n.part), linksTo(n.to, value)...)
	}
	return (n.to == secret || n.to == configMap) && (target.has(told.with(n.part)) || v.hasMaker(n, held.with(n.part), linksTo(n.to, n.name)...))
}
