package main

import (
	"cmp"
	"fmt"
	"go/types"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/version"

	"github.com/morphcheck/morphcheck/internal/kinds/builtin"
)

type kindID struct{ apiVersion, kind string }

func (id kindID) String() string { return id.apiVersion + " " + id.kind }

func (id kindID) group() string {
	group, _ := path.Split(id.apiVersion)
	return strings.TrimSuffix(group, "/")
}

func (id kindID) version() string { return path.Base(id.apiVersion) }

func (id kindID) stable() bool {
	return !strings.Contains(id.version(), "alpha") && !strings.Contains(id.version(), "beta")
}

func compareIDs(a, b kindID) int {
	return cmp.Or(cmp.Compare(a.apiVersion, b.apiVersion), cmp.Compare(a.kind, b.kind))
}

// lifecycle holds minor releases, with 0 for "not planned".
type lifecycle struct {
	deprecated, removed int
	successor           kindID // set if the group or kind changes; any served version of it will do
}

type kind struct {
	lifecycle
	namespaced, status bool
	definition         string // set if the kind is served
}

// release is what one version of the modules declares, served or not.
type release struct {
	minor       int
	kinds       map[kindID]kind
	definitions map[string]*schema
}

func releaseName(minor int) string {
	if minor == 0 {
		return ""
	}
	return "1." + strconv.Itoa(minor)
}

// minorOf reads "1.34" or "v0.34.3", and gives 0 for no version.
func minorOf(text string) int {
	_, rest, _ := strings.Cut(text, ".")
	digits, _, _ := strings.Cut(rest, ".")
	minor, _ := strconv.Atoi(digits)
	return minor
}

func readRelease(moduleVersion string) (*release, error) {
	src, err := download(moduleVersion)
	if err != nil {
		return nil, err
	}
	packages, err := src.apiPackages()
	if err != nil {
		return nil, err
	}
	r := &release{minor: minorOf(moduleVersion), kinds: map[kindID]kind{}, definitions: map[string]*schema{}}
	for _, pkg := range packages {
		if err := r.addKinds(src, pkg); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *release) addKinds(src *source, pkg *types.Package) error {
	group, err := stringConstant(pkg, "GroupName")
	if err != nil {
		return err
	}
	schemas := definer{source: src, definitions: r.definitions}
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		id := kindID{path.Join(group, path.Base(pkg.Path())), name}
		marks := src.markers[object.Pos()]
		named, ok := object.Type().(*types.Named)
		if !ok || !isResource(id, marks) {
			continue
		}
		status, _, _ := types.LookupFieldOrMethod(named, false, pkg, "Status")
		k := kind{
			lifecycle:  lifecycleOf(id, marks),
			namespaced: !marks.has("genclient:nonNamespaced"),
			status:     status != nil && !marks.has("genclient:noStatus") && marks.first("genclient:onlyVerbs") != "create",
		}
		if onByDefault(id) && (k.removed == 0 || r.minor < k.removed) {
			if k.definition, err = schemas.define(named); err != nil {
				return fmt.Errorf("%s: %w", id, err)
			}
		}
		r.kinds[id] = k
	}
	return nil
}

func lifecycleOf(id kindID, marks markers) lifecycle {
	if known, ok := unmarkedLifecycles()[id]; ok {
		return known
	}
	const prefix = "k8s:prerelease-lifecycle-gen:"
	l := lifecycle{deprecated: minorOf(marks.first(prefix + "deprecated")), removed: minorOf(marks.first(prefix + "removed"))}
	// Kubernetes' policy: unless it is marked otherwise, a prerelease API is
	// deprecated after three releases and removed after three more.
	if introduced := minorOf(marks.first(prefix + "introduced")); introduced != 0 && !id.stable() {
		l.deprecated = cmp.Or(l.deprecated, introduced+3)
		l.removed = cmp.Or(l.removed, l.deprecated+3)
	}
	if gvk := strings.Split(marks.first(prefix+"replacement"), ","); len(gvk) == 3 {
		l.successor = kindID{path.Join(gvk[0], gvk[1]), gvk[2]}
	}
	return l
}

func (r *release) serves(id kindID) bool { return r.kinds[id].definition != "" }

// replacement names the most mature served version of a kind or its successor.
func (r *release) replacement(id kindID, l lifecycle) string {
	var candidates []kindID
	for other := range r.kinds {
		related := other.kind == id.kind && other.group() == id.group() ||
			other.kind == l.successor.kind && other.group() == l.successor.group()
		if related && other != id && r.serves(other) {
			candidates = append(candidates, other)
		}
	}
	if len(candidates) == 0 {
		return ""
	}
	return slices.MaxFunc(candidates, func(a, b kindID) int {
		return cmp.Or(version.CompareKubeAwareVersionStrings(a.version(), b.version()), compareIDs(a, b))
	}).String()
}

func (r *release) resources() []builtin.Resource {
	var resources []builtin.Resource
	for _, id := range slices.SortedFunc(maps.Keys(r.kinds), compareIDs) {
		if !r.serves(id) {
			continue
		}
		k := r.kinds[id]
		resource := builtin.Resource{
			APIVersion: id.apiVersion, Kind: id.kind, Plural: plural(id.kind), ShortNames: shortNames()[id.kind],
			Namespaced: k.namespaced, StatusSubresource: k.status, Definition: k.definition,
		}
		if k.deprecated != 0 && k.deprecated <= r.minor {
			resource.DeprecatedIn, resource.RemovedIn = releaseName(k.deprecated), releaseName(k.removed)
			resource.Replacement = r.replacement(id, k.lifecycle)
		}
		resources = append(resources, resource)
	}
	return resources
}

func plural(kind string) string {
	name := strings.ToLower(kind)
	switch {
	case kind == "Endpoints":
		return name
	case strings.HasSuffix(name, "s"):
		return name + "es"
	case strings.HasSuffix(name, "y"):
		return strings.TrimSuffix(name, "y") + "ies"
	}
	return name + "s"
}
