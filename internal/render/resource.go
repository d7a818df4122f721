package render

import (
	"errors"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Resource is an object to be judged, or stands for input that gave none.
// Units are shared, so whoever changes a Resource changes a copy, and none of its slices.
type Resource struct {
	// Pos is where the object starts, or the block that makes it.
	Pos tree.Pos
	// Block is where the helm_release stands whose chart makes it, if one does.
	Block tree.Pos
	// Address is its address in Terraform, Template the Helm template that it was
	// rendered from, and Root the folder of the kustomization that built it.
	Address, Template, Root string
	// Sources are the paths of the files that went into it, if it is built.
	Sources []string

	// Value is nil if nothing could be read or rendered. About is then the object
	// that asked for it, such as a HelmRelease, if there is one.
	Value, About *tree.Value
	// Variants are the objects that Terraform may make with the values at hand. Value has only what is certain of them.
	// IsAbsent is set if it makes none with those values, as under count = 0.
	Variants []*tree.Value
	IsAbsent bool
	// Name is shown if that of Value is not wholly known.
	Name string
	// Found is what reading and rendering have found.
	Found diag.List
	// Warnings, if set, finds more at some cost. With none, the resource has no result.
	Warnings func() diag.List
	// Skip and Reason say why there is nothing to judge. Reach is the one namespace
	// in which what was skipped can make objects, if that is known.
	Skip          Skip
	Reason, Reach string

	// Tool names the program that the document configures, unless a CRD shows that a cluster serves its kind.
	Tool string
	// IsPatch is set if Value holds only some fields of an object, and so stands for none.
	IsPatch bool
	// IsImplied is set on an object that a deployer makes by itself, such as a release's
	// Namespace. It exists in the cluster, but nobody wrote it, so it has no result.
	IsImplied bool
	// CompletedBy names what may still add fields. A missing one is then only a warning.
	CompletedBy string
	// Decide, if set, gives the verdict in place of one call of judge on Value. It is for Terraform.
	Decide func(judge Judge) Verdict
	// WarnIfRepeated asks for a warning if an earlier resource of the file is the same object.
	WarnIfRepeated bool
	// DataFiles has the path of the file that each key of a generated ConfigMap or Secret was read from.
	DataFiles map[string]string
	Delivery

	// Relocate, if set, moves a finding to where a person would fix it, such as the value
	// behind a template. It reports false for a finding that hangs on something unknown.
	Relocate func(diag.Diagnostic) (diag.Diagnostic, bool)
	// Anchor is the line that names a pulled source. A finding in the cache stands there.
	Anchor tree.Pos
	// Spell, if set, rewrites a finding for output, after the filters have seen the API's own path.
	Spell func(diag.Diagnostic) diag.Diagnostic

	// Lines is where comments are looked for. Excerpts is called only if there is
	// something to show. Either may be nil, and so may the result of Excerpts.
	Lines    *source.Lines
	Excerpts func() *source.Lines
	// Hides, if set, reports whether a line holds a secret that the line itself does not show to be one.
	Hides func(diag.Position) bool
}

// IsUnseen reports whether the resource stands for objects that are not wholly known, since they are skipped or cannot be built.
func (r *Resource) IsUnseen() bool {
	if r.Value != nil {
		return false
	}
	return r.Decide != nil || r.Found.HasErrors() || r.Skip != NotSkipped && r.Skip != NotForCluster
}

// Delivery is how a deployer brings an object to the cluster. The zero Delivery is kubectl's.
type Delivery struct {
	// By is the deployer, if one is in sight.
	By Deployer
	// Client is nil if the object is sent as --apply says.
	Client *client.Client
	// Namespace is given to an object that needs one and has none. With
	// NeedsNamespace, the deployer refuses an object that still has none.
	Namespace      *tree.Value
	NeedsNamespace bool
	Recreate       Recreate
	// Install names the Helm release that the object belongs to. Terraform and Flux uninstall the base's release if it has another name.
	Install string
	// MayLackSchema is set if the deployer waits for a kind that is not served yet.
	MayLackSchema bool
	// IsPruned is set if the deployer deletes the object once it leaves the output, and
	// GoesWithDeployer if it does so when the deployer itself is removed. Both allow for
	// the marks on the object. HowToKeep says what would protect it.
	IsPruned, GoesWithDeployer bool
	HowToKeep                  string
}

// Complete returns an object with the deployer's namespace if it has none. A cluster-scoped
// one gets none, and under Argo CD it loses its own.
func (d Delivery) Complete(object *tree.Value, scope kinds.Scope) *tree.Value {
	metadata := object.Get("metadata")
	own := metadata.Get("namespace")
	if d.By == ArgoCD && scope == kinds.ClusterScoped && own != nil {
		return object.With("metadata", metadata.Without("namespace"))
	}
	if d.Namespace == nil || scope == kinds.ClusterScoped || metadata.Kind() != tree.Object || !own.IsNull() && (own.Kind() != tree.String || own.Text() != "") {
		return object
	}
	return object.With("metadata", metadata.With("namespace", d.Namespace))
}

// Deployer is a program that sends objects to a cluster.
type Deployer uint8

// The deployers that have settings and marks of their own.
const (
	AnyDeployer Deployer = iota
	Flux
	ArgoCD
	Helm
	Terraform
)

// Recreate says when a deployer creates an object anew, where kubectl would update it.
type Recreate uint8

const (
	// Never makes each change an update.
	Never Recreate = iota
	// IfRefused deletes and creates the object when the server refuses the update.
	IfRefused
	// Always deletes and creates it, as a hook is.
	Always
	// CreateOnly leaves alone an object that exists.
	CreateOnly
)

// Skip says why a resource was not judged.
type Skip uint8

// The causes. With an error among its diagnostics a resource is invalid, not skipped.
const (
	NotSkipped Skip = iota
	// OnRequest is for a kind that matches --skip.
	OnRequest
	// NoSchema is for a custom kind that no source defines.
	NoSchema
	// Unknown is for an object of which too little is known offline.
	Unknown
	// NotForCluster is for the configuration of another tool, which is not counted.
	NotForCluster
	// NotBuilt is for what needs a program that a check does not run, such as a plugin.
	NotBuilt
	// NotPulled is for a remote chart or source that the cache lacks.
	NotPulled
	// NeedsCluster is for a generator that reads live data.
	NeedsCluster
)

// Cause returns the words under which the summary counts the skip.
func (s Skip) Cause() string {
	switch s {
	case OnRequest:
		return "on request"
	case NoSchema:
		return "no schema"
	case Unknown:
		return "unknown offline"
	case NotBuilt:
		return "not built"
	case NotPulled:
		return "not pulled"
	case NeedsCluster:
		return "needs live data"
	}
	return "other"
}

// NotPulledReason says what to do about the error of a lookup in the cache.
func NotPulledReason(want cache.Want, err error) string {
	if errors.Is(err, cache.ErrNotPulled) {
		return want.String() + " is not pulled; run morphcheck pull"
	}
	return want.String() + " must be pulled again, since " + err.Error() + "; run morphcheck pull"
}

// Start returns the first place in a file.
func Start(file string) tree.Pos { return tree.Pos{File: &file, Line: 1, Column: 1} }

// PosOf undoes [tree.Pos.Position].
func PosOf(position diag.Position) tree.Pos {
	return tree.Pos{File: &position.File, Line: int32(position.Line), Column: int32(position.Column)}
}

// Failure returns a resource that stands for one error.
func Failure(code diag.Code, pos tree.Pos, message string) Resource {
	return Resource{Pos: pos, Found: diag.List{{Severity: diag.Error, Code: code, Position: pos.Position(), Message: message}}}
}

// Relocating returns the resource with one more step for its findings to take, after those that it has.
func (r Resource) Relocating(next func(diag.Diagnostic) (diag.Diagnostic, bool)) Resource {
	switch first := r.Relocate; {
	case first == nil:
		r.Relocate = next
	case next != nil:
		r.Relocate = func(found diag.Diagnostic) (diag.Diagnostic, bool) {
			found, holds := first(found)
			if !holds {
				return found, false
			}
			return next(found)
		}
	}
	return r
}

// Hiding returns the resource with more lines kept out of excerpts.
func (r Resource) Hiding(more func(diag.Position) bool) Resource {
	switch first := r.Hides; {
	case first == nil:
		r.Hides = more
	case more != nil:
		r.Hides = func(position diag.Position) bool { return first(position) || more(position) }
	}
	return r
}

// WithLines returns the resource with its comments and excerpts taken from some lines.
// A Secret has no excerpts, since its values may have been written anywhere.
func (r Resource) WithLines(lines *source.Lines) Resource {
	value := r.Value
	r.Lines, r.Excerpts = lines, func() *source.Lines {
		if source.Conceal(value).IsSensitive() {
			return nil
		}
		return lines
	}
	return r
}
