package manifests

import (
	"fmt"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
)

// A claim says which object a resource makes, and what it does if that exists.
type claim struct {
	// The name and the namespace are symbols, so that one unknown equals itself. "" equals nothing.
	cluster, apiVersion, kind, namespace, name string

	isPatch, refusesExisting, adopts bool
	// exists is set if a plan or a state has the object already.
	exists bool
}

func (c *claim) identify(manifest *partial.Value) {
	symbol := func(key, fallback string) string {
		v := manifest.Dig("metadata", key)
		switch {
		case manifest.IsUnknownAt("metadata", key):
			return v.Symbol()
		case !v.IsEmpty():
			return partial.String(v.ToTree().Literal(), v.Pos()).Symbol()
		case fallback != "":
			return partial.String(fallback, v.Pos()).Symbol()
		}
		return ""
	}
	if apiVersion := manifest.TextAt("apiVersion"); apiVersion != "" {
		c.apiVersion, c.kind = apiVersion, manifest.TextAt("kind")
		c.namespace, c.name = symbol("namespace", object.DefaultNamespace), symbol("name", "")
	}
}

func (c *claim) isExclusive() bool { return c.refusesExisting && !c.adopts }

type objectKey struct {
	cluster string
	id      object.ID
	// exclusive sets apart the resources that fail if their object exists.
	exclusive bool
}

// key returns false if the resource is not known to make one certain object.
func (r *Resource) key(scope kinds.Scope) (objectKey, bool) {
	c := r.claim
	return objectKey{cluster: c.cluster, id: object.NewID(c.apiVersion, c.kind, c.namespace, c.name, scope)},
		!r.Uncertain && !c.isPatch && c.cluster != "" && c.kind != "" && (c.namespace != "" || scope == kinds.ClusterScoped) && c.name != ""
}

// Objects knows which of a root module's resources first makes each object.
type Objects map[objectKey]*Resource

// Add takes the next resource. Its kind's scope is not known yet, so it is indexed for both.
func (o Objects) Add(r *Resource) {
	for _, scope := range [...]kinds.Scope{kinds.Namespaced, kinds.ClusterScoped} {
		key, known := r.key(scope)
		for _, key.exclusive = range [...]bool{false, r.claim.isExclusive()} {
			if known && o[key] == nil {
				o[key] = r
			}
		}
	}
}

// Duplicate returns an error if an earlier resource makes the same object, and
// one of the two must fail for it. Otherwise it is a warning, or nil if there is none.
func (o Objects) Duplicate(r *Resource, scope kinds.Scope) *diag.Diagnostic {
	key, known := r.key(scope)
	first := o[key]
	if !known || first == r {
		return nil
	}
	found := &diag.Diagnostic{Severity: diag.Warning, Code: diag.CodeDuplicate, Help: "give each instance a name of its own, or remove one of the two"}
	made := "object"
	if r.Release != nil {
		made, found.Position = "release", r.Release.Name.Pos().Position()
	} else {
		found.Path = diag.Path{diag.Key("metadata"), diag.Key("name")}
		found.Position = r.Certain.Locate(found.Path, true).Position()
	}
	found.Message = fmt.Sprintf("%s makes the same %s, so the two overwrite and delete each other's", first.Address, made)
	key.exclusive = true
	if rival := o[key]; r.claim.isExclusive() && rival != r && (!r.claim.exists || !rival.claim.exists) {
		found.Severity = diag.Error
		found.Message = fmt.Sprintf("%s makes the same %s, so the second to be applied fails: it already exists", rival.Address, made)
	}
	return found
}
