package reference

import (
	"cmp"
	"math"

	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// mostCandidates bounds the objects that are compared for one need, and so keeps time linear. With more, nothing is reported.
const mostCandidates = 500

// Index holds the objects of all clusters. The zero Index is empty. It is not safe for concurrent use.
type Index struct {
	// IsComplete is set if the clusters have nothing else, so that a target which is just absent is a finding.
	IsComplete bool
	// Before, if set, has what the clusters held before the change.
	Before *Index
	// Held, if set, has what they hold though no file makes it. What a file makes comes first.
	Held *Index

	clusters map[string]*cluster
}

// cluster files its objects only when it is asked for them, since most kinds are never a target.
type cluster struct {
	objects []*Object
	unseen  unseenParts
	*lookups
}

type unseenParts struct {
	all     []*Unseen
	byReach map[string][]*Unseen
}

// lookups are what is derived from the objects of a cluster.
type lookups struct {
	byKind  map[kind][]*Object
	shelves map[kind]*shelf
	// makers has the objects with each word that has been asked for, until it has all.
	makers       map[word][]*Object
	hasAllMakers bool
	// roots has the objects that each root defines, and apart whether two roots share one.
	roots map[string]map[identity]bool
	apart map[[2]string]bool
	// nearest has the nearness of the nearest definition of an object.
	nearest map[sight]int
}

type identity struct {
	kind            kind
	namespace, name string
}

func (o *Object) identity() identity { return identity{o.kind(), o.namespace, o.name} }

type sight struct {
	from *Place
	of   identity
}

// anyMaker stands for the objects that may make any other.
var anyMaker = kind{"", "maker"}

func (x *Index) cluster(name string) *cluster {
	if x.clusters[name] == nil {
		if x.clusters == nil {
			x.clusters = map[string]*cluster{}
		}
		x.clusters[name] = &cluster{unseen: unseenParts{byReach: map[string][]*Unseen{}}}
	}
	return x.clusters[name]
}

// Add takes an object, which may be nil. Adding one twice changes no finding.
func (x *Index) Add(o *Object) {
	if o != nil {
		c := x.cluster(o.place.Cluster)
		c.objects, c.lookups = append(c.objects, o), nil
	}
}

// AddUnseen takes a part that may make objects.
func (x *Index) AddUnseen(u *Unseen) {
	parts := &x.cluster(u.Place.Cluster).unseen
	parts.all, parts.byReach[u.Reach] = append(parts.all, u), append(parts.byReach[u.Reach], u)
}

func (p unseenParts) reaching(namespace string) [2][]*Unseen {
	if namespace == "" {
		return [2][]*Unseen{p.all}
	}
	return [2][]*Unseen{p.byReach[namespace], p.byReach[""]}
}

// A view is a cluster as one object sees it.
type view struct {
	*cluster
	from *Object
}

func (x *Index) viewFrom(o *Object) view {
	c := x.cluster(o.place.Cluster)
	if c.lookups == nil {
		c.lookups = &lookups{byKind: map[kind][]*Object{}, shelves: map[kind]*shelf{}, makers: map[word][]*Object{},
			apart: map[[2]string]bool{}, nearest: map[sight]int{}}
		for _, o := range c.objects {
			if c.byKind[o.kind()] = append(c.byKind[o.kind()], o); o.pods != nil {
				c.byKind[anyPod] = append(c.byKind[anyPod], o)
			} else if o.makesAny {
				c.byKind[anyMaker] = append(c.byKind[anyMaker], o)
			}
		}
	}
	return view{c, o}
}

// A shelf has the objects of one kind by name, or pods by label. What is not wholly known is under unknown.
type shelf struct {
	objects  map[slot][]*Object
	spelling spelling
	// generated has the names that kustomize has given a hash, by the name without it.
	generated map[string][]*Object
}

// A slot has the objects of one name in a namespace, in every one, or in one folder's share of a namespace.
type slot struct{ folder, namespace, name string }

const every = "*"

func (c *cluster) shelf(k kind) *shelf {
	if s := c.shelves[k]; s != nil {
		return s
	}
	s := &shelf{map[slot][]*Object{}, newSpelling(), map[string][]*Object{}}
	c.shelves[k] = s
	for _, o := range c.byKind[k] {
		switch {
		case k == anyMaker:
			s.add(o, unknown)
		case k == anyPod:
			for _, label := range o.pods.labels {
				s.add(o, label)
			}
			if o.pods.isVague() {
				s.add(o, unknown)
			}
		case o.name != "":
			s.add(o, o.name)
			if stable := object.StableName(k.name, o.name); stable != o.name {
				s.generated[stable] = append(s.generated[stable], o)
				s.spelling.add(stable)
			}
		}
	}
	return s
}

func (s *shelf) add(o *Object, name string) {
	if s.objects[slot{every, every, name}] == nil && name != unknown {
		s.spelling.add(name)
	}
	for _, at := range [...]slot{{every, every, name}, {every, o.namespace, name}, {o.place.Folder, o.namespace, name}} {
		s.objects[at] = append(s.objects[at], o)
	}
}

// in returns the objects of a name that may be in a namespace.
func (s *shelf) in(namespace, name string) [3][]*Object {
	if namespace == "" {
		return [3][]*Object{s.objects[slot{every, every, name}]}
	}
	return [3][]*Object{s.objects[slot{every, namespace, name}], s.objects[slot{every, "", name}], s.objects[slot{every, unknown, name}]}
}

// mostScans is the number of searches through all objects that cost about as much as filing each under all its words.
const mostScans = 16

// makersOf returns the objects that have a word, or enough of them to be more than mostCandidates.
func (c *cluster) makersOf(w word) []*Object {
	makers, isKnown := c.makers[w]
	switch {
	case isKnown || c.hasAllMakers:
	case len(c.makers) < mostScans:
		for _, o := range c.objects {
			if len(makers) <= mostCandidates && o.has(w) {
				makers = append(makers, o)
			}
		}
		c.makers[w] = makers
	default:
		clear(c.makers)
		for _, o := range c.objects {
			for _, own := range o.words {
				if known := c.makers[own]; len(known) <= mostCandidates {
					c.makers[own] = append(known, o)
				}
			}
		}
		makers, c.hasAllMakers = c.makers[w], true
	}
	return makers
}

// meets reports whether the objects of a place are in the same environment.
func (v view) meets(other *Place) bool {
	a, b := min(v.from.place.Root, other.Root), max(v.from.place.Root, other.Root)
	if a == "" || a == b {
		return true
	}
	isApart, isKnown := v.apart[[2]string{a, b}]
	if !isKnown {
		isApart = v.shareAnObject(a, b)
		v.apart[[2]string{a, b}] = isApart
	}
	return !isApart
}

func (c *cluster) shareAnObject(a, b string) bool {
	if c.roots == nil {
		c.roots = map[string]map[identity]bool{}
		for _, o := range c.objects {
			if root := o.place.Root; root != "" && o.name != "" && o.name != unknown && o.namespace != unknown && !o.isUncertain {
				if c.roots[root] == nil {
					c.roots[root] = map[identity]bool{}
				}
				c.roots[root][o.identity()] = true
			}
		}
	}
	if len(c.roots[a]) > len(c.roots[b]) {
		a, b = b, a
	}
	for id := range c.roots[a] {
		if c.roots[b][id] {
			return true
		}
	}
	return false
}

// sees reports whether an object is in the same environment, and no other definition of it is nearer.
func (v view) sees(o *Object) bool {
	if !v.meets(o.place) {
		return false
	}
	shelf := v.shelf(o.kind())
	all := shelf.objects[slot{every, o.namespace, o.name}]
	if len(all) < 2 || o.name == unknown || o.isUncertain {
		return true
	}
	at := sight{v.from.place, o.identity()}
	best, isKnown := v.nearest[at]
	if !isKnown {
		if own := shelf.objects[slot{v.from.place.Folder, o.namespace, o.name}]; own != nil {
			all = own
		}
		best = math.MinInt
		for _, other := range all[:min(len(all), mostCandidates)] {
			if v.meets(other.place) {
				best = max(best, v.nearness(other))
			}
		}
		v.nearest[at] = best
	}
	return v.nearness(o) >= best
}

func (v view) nearness(o *Object) int {
	switch from := v.from.place; {
	case from.Folder != o.place.Folder:
		return workspace.Nearness(from.Folder, o.place.Folder)
	case from.File != o.place.File:
		return math.MaxInt - 1
	}
	return math.MaxInt
}

// isSurelyIn reports whether an object that may be in a namespace is all but certainly there.
// If only one of the two sides names its namespace, they must at least lie together.
func (v view) isSurelyIn(o *Object, namespace string) bool {
	if o.namespace == unknown || o.isUncertain {
		return false
	}
	return cmp.Or(o.namespace, object.DefaultNamespace) == cmp.Or(namespace, object.DefaultNamespace) || o.place.Folder == v.from.place.Folder
}
