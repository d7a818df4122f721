package load

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/kinds/builtin"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

const objectMeta = "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta"

// release builds the embedded kinds of one Kubernetes release on demand.
type release struct {
	name    string
	data    *builtin.Release
	builder kinds.Builder
}

// openRelease takes "1.34", and the spellings "v1.34" and "1.34.2".
func openRelease(version string) (*release, error) {
	names := builtin.Releases()
	name := names[len(names)-1]
	if version != "" {
		parts := strings.SplitN(strings.TrimPrefix(version, "v"), ".", 3)
		name = strings.Join(parts[:min(len(parts), 2)], ".")
	}
	if !slices.Contains(names, name) {
		return nil, fmt.Errorf("no built-in kinds for Kubernetes %q: choose one of %s", version, strings.Join(names, ", "))
	}
	data, err := builtin.Open(name)
	r := &release{name: name, data: data}
	r.builder.Resolve = r.definition
	return r, err
}

func (r *release) definition(name string) (kinds.Definition, error) {
	text, found := r.data.Definition(name)
	if !found {
		return kinds.Definition{}, errors.New("no such built-in definition")
	}
	source, problems := yamljson.ParseJSON(name, text)
	return kinds.Definition{Name: name, Source: source, GoTyped: true}, problems.Err()
}

func (r *release) defines(name string) bool {
	_, found := r.data.Definition(name)
	return found
}

func (r *release) objectMeta() (*kinds.Node, error) { return r.builder.Reference(objectMeta) }

func (r *release) builtins() *kinds.Builtins {
	var all kinds.Builtins
	byKind := map[string][]builtin.Resource{}
	for _, resource := range r.data.Resources() {
		names := namesOf(resource)
		key := names.Group + "/" + names.Kind
		if byKind[key] == nil {
			all.Entries = append(all.Entries, &kinds.Entry{Names: names, Rank: kinds.RankBuiltin,
				Load: func() (*kinds.Versions, error) { return r.versions(byKind[key]), nil }})
		}
		byKind[key] = append(byKind[key], resource)
	}
	for _, unserved := range r.data.Unserved() {
		all.Unserved = append(all.Unserved, kinds.Unserved{APIVersion: unserved.APIVersion, Kind: unserved.Kind, Reason: r.whyUnserved(unserved)})
	}
	return &all
}

func namesOf(resource builtin.Resource) kinds.Names {
	group, _ := kinds.SplitAPIVersion(resource.APIVersion)
	return kinds.Names{Group: group, Kind: resource.Kind, Plural: resource.Plural, ShortNames: resource.ShortNames}
}

func (r *release) versions(resources []builtin.Resource) *kinds.Versions {
	versions := &kinds.Versions{Partial: true}
	for _, resource := range resources {
		_, version := kinds.SplitAPIVersion(resource.APIVersion)
		versions.Served = append(versions.Served, version)
	}
	versions.Build = func(version string) (*kinds.Kind, error) {
		resource := resources[slices.Index(versions.Served, version)]
		root, err := r.builder.Reference(resource.Definition)
		return &kinds.Kind{
			Names: namesOf(resource), APIVersion: resource.APIVersion, Scope: scopeOf(resource.Namespaced), Root: root,
			Builtin: true, Minor: r.data.Minor(), StatusSubresource: resource.StatusSubresource, Deprecation: deprecation(resource),
		}, err
	}
	return versions
}

func scopeOf(namespaced bool) kinds.Scope {
	if namespaced {
		return kinds.Namespaced
	}
	return kinds.ClusterScoped
}

func deprecation(resource builtin.Resource) string {
	if resource.DeprecatedIn == "" {
		return ""
	}
	text := fmt.Sprintf("%s %s is deprecated since Kubernetes %s", resource.APIVersion, resource.Kind, resource.DeprecatedIn)
	if resource.RemovedIn != "" {
		text += ", and is removed in " + resource.RemovedIn
	}
	if resource.Replacement != "" {
		text += "; use " + resource.Replacement
	}
	return text
}

func (r *release) whyUnserved(api builtin.Unserved) diag.Diagnostic {
	reason := diag.Diagnostic{Severity: diag.Error, Code: diag.CodeMissingSchema, Path: diag.Path{diag.Key("apiVersion")}}
	name := api.APIVersion + " " + api.Kind
	switch {
	case api.RemovedIn != "":
		reason.Code, reason.Message = diag.CodeRemovedAPI, name+" was removed in Kubernetes "+api.RemovedIn
	case api.IntroducedIn != "":
		reason.Message = name + " needs Kubernetes " + api.IntroducedIn + ", but the check is against " + r.name
	default:
		reason.Message = name + " is off by default in Kubernetes " + r.name
		reason.Help = "if your cluster turns it on, load the cluster's OpenAPI document as a schema"
	}
	if api.Replacement != "" {
		reason.Message += "; use " + api.Replacement
	}
	return reason
}
