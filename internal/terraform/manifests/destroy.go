package manifests

import (
	"fmt"
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// HowToKeep says what keeps Terraform from destroying an object.
const HowToKeep = "use a moved block for a new address, a removed block with destroy = false to let it go, or lifecycle { prevent_destroy = true }"

// kindsWithData take data, or all that is in them, along when they are deleted.
var kindsWithData = []string{"PersistentVolumeClaim", "PersistentVolume", "Namespace", "CustomResourceDefinition"}

// noteLifecycle reads what a block in code says about destroying its instances.
func (r *Resource) noteLifecycle(b *config.Block, args arguments) {
	r.PreventsDestroy = isTrueOrUnknown(args.Argument(config.Lifecycle + "prevent_destroy"))
	r.IgnoresChanges = b.Attributes[config.Lifecycle+"ignore_changes"] != nil
	r.KeepsObject = r.keepsObject(args) || b.Is(config.Lifecycle+"destroy", false)
}

func isTrueOrUnknown(v *partial.Value) bool { return v.IsUnknown() || v.ToTree().Literal() == "true" }

// keepsObject reports whether destroying the resource may leave its object in the cluster.
func (r *Resource) keepsObject(args arguments) bool {
	switch r.Client.Name {
	case client.MorphManifest.Name:
		onDestroy := args.Argument("on_destroy")
		return onDestroy.HasUnknown() || onDestroy.Text() == "keep"
	case client.KubectlManifest.Name:
		return isTrueOrUnknown(args.Argument("apply_only"))
	}
	return r.IsPatch()
}

// noteLoss warns if a change of a plan destroys an object that holds data. Such a result stands by itself, since a deleted resource has no other.
func (p *planReader) noteLoss(entry *tree.Value) {
	change := entry.Get("change")
	actions := change.Get("actions").Strings()
	if !slices.Contains(actions, "delete") {
		return
	}
	args := plannedArguments{values: change.Get("before"), sensitive: change.Get("before_sensitive"), pos: entry.Pos()}
	r := p.newResource(entry, entry.Get("module_address").Text(), args)
	if r == nil || r.keepsObject(args) || r.IsRelease || r.Reason != "" {
		return
	}
	old := p.before(r, args)
	kind, name := old.Get("kind").Text(), old.Dig("metadata", "name")
	if !slices.Contains(kindsWithData, kind) {
		return
	}
	verb := "deletes"
	if slices.Contains(actions, "create") {
		verb = "replaces"
	}
	r.Lost, r.Uncertain = old, true
	r.Diagnostics = diag.List{{Severity: diag.Warning, Code: diag.CodeDataLoss, Position: r.Pos.Position(), Help: HowToKeep,
		Message: fmt.Sprintf("the plan %s the %s %s, and what it holds is lost", verb, kind, name.Show())}}
	p.resources = append(p.resources, r)
}
