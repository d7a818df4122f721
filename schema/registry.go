// Package schema holds loaded schemas: a [Registry] finds the [Schema] of a kind
// or of an OpenAPI definition, which gives its Terraform type and can be walked
// field by field. Package openapi loads them.
//
// Everything here is immutable and safe for concurrent use. A result depends on
// the set of schemas alone: not on their order, nor on what was asked before.
package schema

import (
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/manifest"
)

// The error of a lookup matches one of these three with errors.Is.
var (
	// ErrUnknownKind is for a kind, built-in or custom, that its group does not have in any version.
	ErrUnknownKind = kinds.ErrUnknownKind
	// ErrUnservedVersion is for a kind that exists, but not in that version: one
	// that its CRD does not serve, or a built-in API that is removed, too new or off.
	ErrUnservedVersion = kinds.ErrUnservedVersion
	// ErrBrokenSchema is for a CRD or a definition that cannot be used, or that two sources define differently.
	ErrBrokenSchema = kinds.ErrBrokenSchema
)

// ErrNoSchema matches, with errors.Is, the error for a custom kind or a
// definition that nothing loaded defines, and that another source may have. A
// removed or misspelt built-in API, a version that is not served and a broken CRD
// do not match it.
var ErrNoSchema = kinds.ErrNoSchema

// These keep the internal names out of the documentation.
type (
	registry = kinds.Registry
	handle   = kinds.Handle
)

// Registry finds the schema of a kind. It builds each on first use.
type Registry registry

// Lookup returns the schema of a kind, such as ("apps/v1", "Deployment"). With
// errors.As, the error gives a diag.Diagnostic at the path apiVersion or kind.
func (r *Registry) Lookup(apiVersion, kind string) (*Schema, error) {
	found, err := (*registry)(r).Lookup(apiVersion, kind)
	return (*Schema)(found), err
}

// For is Lookup for the kind that a manifest names. The diagnostic then has a
// position; there is none if apiVersion or kind is not known yet.
func (r *Registry) For(resource *manifest.Value) (*Schema, error) {
	found, err := (*registry)(r).For((*tree.Value)(resource))
	return (*Schema)(found), err
}

// Definition returns a named schema of an OpenAPI document, such as "Pet" for
// #/components/schemas/Pet or #/definitions/Pet, or a built-in one such as
// "io.k8s.api.core.v1.PodSpec". No apiVersion, kind or metadata is added.
//
// It serves APIs that are not Kubernetes'. Each keyword means what JSON Schema says,
// a nullable field's null is sent, and a read-only field is not. A schema that is
// Kubernetes' own, such as a kind's or one with CEL rules, keeps that server's reading.
// The error matches ErrNoSchema or ErrBrokenSchema.
func (r *Registry) Definition(name string) (*Schema, error) {
	found, err := (*registry)(r).Definition(name)
	return (*Schema)(found), err
}

// Problems lists the sources that could not be indexed, such as a v1beta1 CRD or
// one that is not YAML. They spoil no other source. A fault deeper in a schema
// is the error of its kind's Lookup.
func (r *Registry) Problems() diag.List { return (*registry)(r).Problems() }

// Scope says whether a kind's objects live in a namespace. It is empty where an
// OpenAPI document has no path for the kind.
type Scope string

// The scopes, as a CRD spells them.
const (
	Namespaced Scope = "Namespaced"
	Cluster    Scope = "Cluster"
)

// Kind describes one served version of a kind.
type Kind struct {
	// APIVersion and Kind are the arguments of Lookup.
	APIVersion, Kind string
	// Plural names the kind in a URL. It is empty where Scope is.
	Plural     string
	ShortNames []string
	Scope      Scope
	// Deprecation is the warning for a deprecated version, and otherwise empty.
	Deprecation string
}

// Kinds lists all that Lookup finds, sorted by group, kind and version. It reads
// every CRD to do so, and leaves out a broken one.
func (r *Registry) Kinds() []Kind {
	var listed []Kind
	for _, kind := range (*registry)(r).Served() {
		listed = append(listed, Kind{
			APIVersion: kind.APIVersion, Kind: kind.Kind, Plural: kind.Plural, ShortNames: slices.Clone(kind.ShortNames),
			Scope:       [...]Scope{kinds.Namespaced: Namespaced, kinds.ClusterScoped: Cluster}[kind.Scope],
			Deprecation: kind.Deprecation,
		})
	}
	return listed
}
