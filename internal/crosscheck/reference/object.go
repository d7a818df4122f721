// Package reference finds names that lead nowhere: a key that a ConfigMap lacks, a Service
// whose name is misspelt, a selector that misses its pods by one letter.
//
// It collects, and then matches. [Read] keeps of a manifest only what it offers and what it
// needs, an [Index] holds those of all clusters, and [Index.Check] says which needs of one
// object are not met. The references themselves are the rows of one table.
//
// People and operators make objects that no repository shows, so a target that is just absent
// is no finding, and neither is one that something in sight may make.
package reference

import (
	"slices"
	"strings"
	"unique"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// unknown stands for a name or a namespace that is not known offline.
const unknown = "\x00"

// Place says where objects come from, and so which others they meet.
type Place struct {
	Cluster string
	// Root names a kustomize root, a chart or a Terraform module. Two that define the same object are
	// two environments, and do not meet. What has no Root meets all.
	Root string
	// Folder and File choose the nearest among several definitions of one object. Both may be empty.
	Folder, File string
	// IsClusterScoped reports whether the objects of a kind have no namespace.
	IsClusterScoped func(apiVersion, kind string) bool
}

// Object is what matching needs of a manifest.
type Object struct {
	place    *Place
	typeMeta unique.Handle[typeMeta]
	// namespace is empty if the manifest has none, so that it may land in any.
	namespace, name string
	*details
	// words are the hashes of the names of what it may make.
	words []word
	// isUncertain is set if it may not exist as it is written, and isCopied if it may exist in other namespaces too.
	isUncertain, isCopied bool
	// makesAny is set if it may make an object whose name is not known.
	makesAny bool
}

type typeMeta struct {
	kind       kind
	apiVersion string
}

func (o *Object) kind() kind { return o.typeMeta.Value().kind }

func (o *Object) isClusterScoped() bool {
	return o.place.IsClusterScoped(o.typeMeta.Value().apiVersion, o.kind().name)
}

// details stand apart, since most objects have none and can share noDetails.
type details struct {
	needs []need
	parts parts
	// pods is nil unless it is a workload.
	pods *pods
}

var noDetails = new(details)

// Traits are what a manifest does not say of itself.
type Traits struct {
	// IsUncertain is set if it may be left out, or changed by something unseen. It can meet a need, but proves no fault.
	IsUncertain bool
	// IsSeed is set if its deployer only creates it, and leaves it to others to fill.
	IsSeed bool
	// MakesNothing is set for a custom resource whose output is known, such as a deployer that has been followed.
	MakesNothing bool
}

// Read returns what matching needs of a manifest, or nil if that is nothing. It copies the
// names that it keeps, since a manifest's strings may be slices of its whole text.
func Read(manifest *tree.Value, place *Place, traits Traits) *Object {
	metadata := manifest.Get("metadata")
	k := kindOf(manifest)
	if k.name == "" {
		return nil
	}
	o := &Object{place: place, typeMeta: unique.Make(typeMeta{k, manifest.Get("apiVersion").Text()}), details: noDetails,
		namespace: nameIn(metadata, "namespace"), name: nameIn(metadata, "name"), isUncertain: traits.IsUncertain}
	if k.isClusterScoped() || k.name == "ClusterRoleBinding" {
		o.namespace = ""
	}
	if hasKeys := k == configMap || k == secret; hasKeys || k == gateway || table[k] != nil {
		o.details = new(details)
		if !o.isUncertain {
			o.eachNeed(manifest, func(n need, _ site) { o.needs = append(o.needs, n) })
		}
		o.readParts(manifest)
		o.parts.isOpen = o.parts.isOpen || o.isUncertain || traits.IsSeed && hasKeys
	}
	if !traits.MakesNothing {
		o.readWords(manifest)
	}
	return o
}

// HasNeeds reports whether the object refers to any other, its Namespace aside.
func (o *Object) HasNeeds() bool { return o != nil && len(o.needs) > 0 }

// Name returns the object's kind and name, with no group or namespace.
func (o *Object) Name() object.ID { return object.ID{Kind: o.kind().name, Name: o.name} }

func kindOf(manifest *tree.Value) kind {
	group, _ := kinds.SplitAPIVersion(manifest.Get("apiVersion").Text())
	return kind{group, manifest.Get("kind").Text()}
}

// nameIn returns a field that holds a name or a namespace, or unknown.
func nameIn(mapping *tree.Value, field string) string {
	value := mapping.Get(field)
	if value.IsUnknown() || value.IsSensitive() || value == nil && (mapping.IsUnknown() || mapping.IsOpen()) {
		return unknown
	}
	return strings.Clone(value.Text())
}

// parts are the keys, the ports or the listeners of an object.
type parts struct {
	names []string // sorted
	// isOpen is set if it may have others.
	isOpen bool
}

func (p *parts) mayHave(name string) bool {
	_, has := slices.BinarySearch(p.names, name)
	return has || p.isOpen
}

func (p *parts) closest(name string) string {
	if isNumber(name) || len(p.names) > mostCandidates {
		return ""
	}
	return suggest.Closest(name, slices.Values(p.names))
}

// addEach adds some fields of each item of a list.
func (p *parts) addEach(holder *tree.Value, list string, fields ...string) {
	p.isOpen = p.isOpen || isVague(holder) || holder.Get(list).IsUnknown()
	for _, item := range holder.Get(list).Items() {
		for _, field := range fields {
			value := item.Get(field)
			if name := partOf(value); name != "" {
				p.names = append(p.names, name)
			}
			p.isOpen = p.isOpen || isVague(item) || value.IsUnknown() || value.IsSensitive()
		}
	}
	slices.Sort(p.names)
}

func (o *Object) readParts(manifest *tree.Value) {
	spec := manifest.Get("spec")
	switch o.kind() {
	case configMap, secret:
		o.readKeys(manifest)
	case service:
		o.parts.addEach(spec, "ports", "port", "name")
		o.parts.isOpen = o.parts.isOpen || len(o.parts.names) == 0 || isExternalName(manifest, spec)
	case gateway:
		o.parts.addEach(spec, "listeners", "name")
	}
	if template, isWorkload := podTemplates[o.kind()]; isWorkload {
		o.readPods(manifest, template)
	}
}

func (o *Object) readKeys(manifest *tree.Value) {
	for _, field := range [...]string{"data", "stringData", "binaryData"} {
		keys := manifest.Get(field)
		o.parts.isOpen = o.parts.isOpen || isVague(keys)
		for _, key := range keys.Fields() {
			// A slip can make a Secret's value into a key, as in {password:hunter2}. No valid key looks like that.
			if !keys.HasSensitiveKeys() && !strings.ContainsFunc(key.Key, isOddInKey) {
				o.parts.names = append(o.parts.names, strings.Clone(key.Key))
			}
		}
	}
	slices.Sort(o.parts.names)
	isMarked := hasAnnotation(manifest, isForController)
	isFilled := isInjected(manifest) || manifest.Get("type").IsUnknown() || manifest.Get("type").Text() == "kubernetes.io/service-account-token"
	// An empty Secret is there for a program to fill, and so is an empty ConfigMap that speaks to one.
	isBlank := len(o.parts.names) == 0 && (o.kind() == secret || isMarked)
	o.parts.isOpen, o.isCopied = o.parts.isOpen || manifest.IsOpen() || isFilled || isBlank, isMarked
}

func isOddInKey(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("-._", r)
}

// isInjected reports whether a label or an annotation asks a controller to add to an object.
func isInjected(object *tree.Value) bool {
	asks := func(key string) bool { return strings.Contains(key, "inject") }
	return hasAnnotation(object, asks) || slices.ContainsFunc(object.Dig("metadata", "labels").Fields(), func(label tree.Field) bool { return asks(label.Key) })
}

// isForController reports whether an annotation speaks to another program than Kubernetes and the deployers.
func isForController(key string) bool {
	domain, _, hasDomain := strings.Cut(key, "/")
	return hasDomain && !slices.ContainsFunc([]string{"kubernetes.io", "fluxcd.io", "argocd.argoproj.io", "helm.sh"}, func(own string) bool {
		return strings.HasSuffix(domain, own)
	})
}

// pods are those of a workload. The names of their ports are its parts.
type pods struct {
	labels []string // like "app=web", and sorted
	// unknownKeys are the labels whose values are not known. With isOpen, any may be there.
	unknownKeys []string
	isOpen      bool
}

func (o *Object) readPods(manifest *tree.Value, path string) {
	template := dig(manifest, path)
	labels, spec := template.Dig("metadata", "labels"), template.Get("spec")
	// Where a mapping on the way is not known, there are no labels to be found.
	o.pods = &pods{isOpen: isVague(labels) || labels == nil && manifest.HasUnknown()}
	for _, label := range labels.Fields() {
		if label.Value.Kind() != tree.String || label.Value.IsSensitive() || labels.HasSensitiveKeys() {
			o.pods.unknownKeys = append(o.pods.unknownKeys, strings.Clone(label.Key))
		} else {
			o.pods.labels = append(o.pods.labels, label.Key+"="+label.Value.Text())
		}
	}
	slices.Sort(o.pods.labels)
	o.parts.isOpen = isVague(template) || isVague(spec) || isInjected(template)
	for _, list := range containerLists {
		o.parts.isOpen = o.parts.isOpen || spec.Get(list).IsUnknown()
		for _, container := range spec.Get(list).Items() {
			var own parts
			own.addEach(container, "ports", "name")
			o.parts = parts{append(o.parts.names, own.names...), o.parts.isOpen || own.isOpen}
		}
	}
	slices.Sort(o.parts.names)
}

func (p *pods) isVague() bool { return p.isOpen || len(p.unknownKeys) > 0 }

// mayMatch reports whether the pods have all labels of a selector, or may have them.
func (p *pods) mayMatch(selector []string) bool {
	for _, label := range selector {
		if _, has := slices.BinarySearch(p.labels, label); has {
			continue
		}
		key, _, _ := strings.Cut(label, "=")
		hasOther := func(own string) bool { return strings.HasPrefix(own, label[:len(key)+1]) }
		if !slices.Contains(p.unknownKeys, key) && (!p.isOpen || slices.ContainsFunc(p.labels, hasOther)) {
			return false
		}
	}
	return true
}
