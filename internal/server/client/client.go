// Package client holds, as one table, what each client does with a manifest before
// the API server sees it: what it converts, what it leaves out, what it refuses by
// itself, and which operation it asks for.
//
// The checker, the hcl command, package plan and the provider all go through a row
// of it, so that a manifest gets the same verdict from each. Nothing here links CEL.
package client

import (
	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// Client is one way to send a manifest. The zero Client is Kubectl.
type Client struct {
	// Name is how a message calls it.
	Name      string
	Operation findings.Operation
	// Typed is set if a manifest is a Terraform value. A primitive then converts where
	// nothing is lost, and null in a declared field means that it is left out.
	Typed bool
	// NeedsName is set if generateName does not do in place of a name.
	NeedsName bool
	// OneObject is set if a manifest cannot be a List.
	OneObject bool
	// DropsServerFields is set if status and server-set metadata are not sent.
	DropsServerFields bool
	// ForbidsStatus is set if a manifest cannot have status, even as null.
	ForbidsStatus bool
	Namespace     NamespaceRule
	// DigitsAreNumbers is set if any int-or-string of digits is sent as a number.
	DigitsAreNumbers bool
	// KeepsCopy is set if the object carries a copy of its manifest in an annotation.
	KeepsCopy bool
	// Partial is set if a manifest holds only some fields of an object that exists.
	Partial bool
	// SendsWhole is set if an update is a PUT: the request takes the place of the stored object.
	SendsWhole bool
	// Lax is set if the server drops an unknown field, with a warning, and does not refuse it.
	Lax bool
	// ClearsDefaults is set if an update removes the defaults that it makes stale.
	ClearsDefaults bool
	// OnImmutable is the caller's to set, where a client has such an argument.
	OnImmutable OnImmutable
	// ComparesResult is set if the client fails when the server stores another value
	// than was sent, unless IsComputed says that it may.
	ComparesResult bool
	// IsComputed stands for computed_fields, and is the caller's to set. It may be nil.
	IsComputed func(diag.Path) bool
}

// NamespaceRule is what a client does about metadata.namespace.
type NamespaceRule uint8

const (
	// AsWritten leaves it to the server.
	AsWritten NamespaceRule = iota
	// Completed fills in "default" where a kind needs one, and drops it elsewhere.
	Completed
	// Exact refuses a manifest that lacks one that its kind needs, or has one too many.
	Exact
)

// The clients.
var (
	// Kubectl stands for a file of which nobody has said how it is applied.
	Kubectl           = Client{}
	KubectlServerSide = Client{Name: "server-side apply", Operation: findings.Apply, NeedsName: true}
	KubectlClientSide = Client{Name: "client-side apply", Operation: findings.Create, NeedsName: true, KeepsCopy: true}
	// Controller creates and updates whole objects, as client-go does by default.
	Controller = Client{Name: "client-go", Operation: findings.Create, SendsWhole: true, Lax: true}
	// Terraform is any provider's manifest attribute, as the library is given it.
	Terraform       = Client{Name: "Terraform", Operation: findings.Apply, Typed: true}
	KubectlManifest = Client{Name: "kubectl_manifest", NeedsName: true, OneObject: true}
	// KubernetesManifest follows hashicorp/kubernetes 3.1.0.
	KubernetesManifest = Client{Name: "kubernetes_manifest", Operation: findings.Apply, Typed: true, NeedsName: true, OneObject: true,
		ForbidsStatus: true, Namespace: Exact, DigitsAreNumbers: true, ComparesResult: true}
	MorphManifest = Client{Name: "morph_manifest", Operation: findings.Apply, Typed: true, NeedsName: true, OneObject: true,
		DropsServerFields: true, Namespace: Completed, ClearsDefaults: true}
	MorphPatch = Client{Name: "morph_patch", Operation: findings.Apply, Typed: true, NeedsName: true, OneObject: true,
		DropsServerFields: true, Namespace: Completed, Partial: true}
)

// Of returns the client of a value that the library was given with no word on how
// it is sent. Only its origin tells.
func Of(manifest *tree.Value) Client {
	if manifest.IsFromTerraform() {
		return Terraform
	}
	return Kubectl
}

// Collector returns a collector for the findings on a manifest that this client sends.
func (c Client) Collector(manifest *tree.Value) *findings.Collector {
	collector := findings.New(manifest)
	collector.Operation = c.Operation
	return collector
}

// Reading returns how the client reads a manifest's values.
func (c Client) Reading() conform.Options {
	return conform.Options{Convert: c.Typed, OmitNulls: c.Typed, DropUnknown: c.Lax}
}
