package kinds

import (
	"path/filepath"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
)

// Scope says whether a kind's objects live in a namespace.
type Scope uint8

// The scopes. A JSON schema, and an OpenAPI document without paths, leave the scope unknown.
const (
	UnknownScope Scope = iota
	Namespaced
	ClusterScoped
)

// Names are what a kind is called.
type Names struct {
	Group, Kind, Plural string
	ShortNames          []string
}

// Kind is one served version of a kind.
type Kind struct {
	Names
	APIVersion string
	Scope      Scope
	Root       *Node
	// StorageRoot is the schema of the version that a custom resource is stored in. It is
	// nil if that is this version, or if a webhook converts between the two.
	StorageRoot *Node
	// SpellingIsGuessed is set for a JSON schema that does not state its kind, since a
	// file's name has no capitals.
	SpellingIsGuessed bool
	// Builtin is set on the kinds of the embedded Kubernetes release.
	Builtin bool
	// Minor is the 34 of the release 1.34 that the registry stands for.
	Minor             int
	StatusSubresource bool
	// SpecReplicasPath is that of a CRD's scale subresource, such as ".spec.replicas".
	SpecReplicasPath string
	// Deprecation is the warning for a deprecated version, and otherwise empty.
	Deprecation string
	// LacksDefaults is set for an OpenAPI v2 document, from which the server
	// strips the defaults. What seems missing may then be filled in.
	LacksDefaults bool
}

// Is reports whether this is a built-in kind of that group and name.
func (k *Kind) Is(group, kind string) bool { return k.Builtin && k.Group == group && k.Kind == kind }

// SplitAPIVersion returns the group, empty for the core group, and the version.
func SplitAPIVersion(apiVersion string) (group, version string) {
	if group, version, found := strings.Cut(apiVersion, "/"); found {
		return group, version
	}
	return "", apiVersion
}

// JoinAPIVersion undoes SplitAPIVersion.
func JoinAPIVersion(group, version string) string {
	if group == "" {
		return version
	}
	return group + "/" + version
}

// Handle is a node with the kind that it is the root of, or the field that it is
// the value of. The public schema.Schema is defined as a Handle, which keeps the
// model out of the API.
type Handle struct {
	node     *Node
	kind     *Kind
	entry    *Entry
	property *Property
	parent   *Node
}

// NewHandle returns the handle of a kind's root. File is where the kind is defined.
func NewHandle(kind *Kind, file string) *Handle {
	return &Handle{node: kind.Root, kind: kind, entry: &Entry{Origin: diag.Position{File: file}}}
}

// Part returns the handle of a node that is no kind's root.
func Part(node *Node) *Handle { return &Handle{node: node} }

// Field returns the handle of a declared field, or nil.
func (h *Handle) Field(name string) *Handle {
	if property := h.Node().Property(name); property != nil {
		return &Handle{node: property.Node, property: property, parent: h.node}
	}
	return nil
}

// Element returns the handle of a list's items or of a map's values, or nil.
func (h *Handle) Element() *Handle {
	if element := h.Node().Element(); element != nil {
		return Part(element)
	}
	return nil
}

// File returns the file that a user gave to define the kind. It is empty for a
// built-in kind, a pulled one and one from a folder of JSON schemas.
func (h *Handle) File() string {
	if h.entry == nil || h.entry.Rank > RankFallbackCRD {
		return ""
	}
	return h.entry.Origin.File
}

// SchemaFolder returns the folder of JSON schemas that a user gave for the kind, if any.
func (h *Handle) SchemaFolder() string {
	if h.entry == nil || h.entry.Rank != RankJSONSchema {
		return ""
	}
	return filepath.Dir(filepath.Dir(h.entry.Origin.File))
}

// Property returns the field whose value the node is, or nil.
func (h *Handle) Property() *Property {
	if h == nil {
		return nil
	}
	return h.property
}

// Parent returns the object that declares the Property, or nil.
func (h *Handle) Parent() *Node {
	if h == nil {
		return nil
	}
	return h.parent
}

// Node returns the node, which is nil for a free-form value.
func (h *Handle) Node() *Node {
	if h == nil {
		return nil
	}
	return h.node
}

// Kind returns the kind, which is nil below a root.
func (h *Handle) Kind() *Kind {
	if h == nil {
		return nil
	}
	return h.kind
}
