// Package terraform is the renderer for Terraform: the modules among the files of a
// run, and plans and states. Package terraform evaluates them; this one relates its files
// to those of the run, renders the chart of each helm_release, and gives one verdict on all that an instance may be.
package terraform

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/render/helm"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/terraform"
	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/terraform/files"
	"github.com/morphcheck/morphcheck/internal/terraform/manifests"
	"github.com/morphcheck/morphcheck/internal/terraform/terragrunt"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// Input evaluates modules.
type Input struct {
	// VarFiles give values to the variables of root modules.
	VarFiles []string
	// Pipes is shared by the inputs of one run. It may be nil.
	Pipes Pipes
	// Charts returns what renders the releases of the root module in a folder, or of a plan for "".
	Charts func(folder string) *helm.Charts

	workspace *workspace.Workspace
	store     *files.Store
	instances map[*render.File][]instance
	// broken holds the syntax error of a file of code or of variables.
	broken map[*render.File]diag.Diagnostic
	// chartsAside holds the paths of the local charts whose files are set aside.
	chartsAside map[string]bool
	// unavoidableErrors maps a reevaluationQuestion to a func() map[errorKey]bool.
	unavoidableErrors sync.Map
	// seenLines maps a line to the *sync.Once that has looked for a Secret on it.
	seenLines sync.Map
}

type instance struct {
	root     *terraform.Root
	resource *manifests.Resource
	sample   *sample
}

// IsCode reports whether a file's name is that of Terraform code, or of a Terragrunt unit.
func IsCode(name string) bool {
	return config.IsSource(name) || filepath.Base(name) == terragrunt.FileName
}

// Claim evaluates the modules among the files, and sets aside their templates and
// manifests. The files of the modules that a folder calls become part of the run.
func (in *Input) Claim(all *render.Files) ([]*render.Unit, error) {
	in.workspace, in.chartsAside = all.Workspace, map[string]bool{}
	code := slices.Collect(all.Unclaimed())
	walked, units, inFull := in.claimCode(all)
	if len(walked)+len(units) == 0 && len(in.VarFiles) == 0 {
		return nil, nil
	}
	names := map[string]string{}
	for _, file := range all.Sorted() {
		names[file.Absolute] = file.Name
	}
	var err error
	if in.store, err = files.NewStore(all.FS, names, inFull); err != nil {
		return nil, err
	}
	loader := terraform.NewLoader(in.store)
	if err := in.addVariables(loader, all.FS); err != nil {
		return nil, err
	}
	in.instances, in.broken = map[*render.File][]instance{}, map[*render.File]diag.Diagnostic{}
	crdFiles := map[string]bool{}
	roots := loader.Load(slices.Sorted(maps.Keys(walked)), units...)
	for _, root := range roots {
		samples := samplesOf(root.Resources)
		for _, resource := range root.Resources {
			for _, value := range resource.Values {
				if !resource.IsPatch() && value.Get("kind").Text() == render.CRDKind {
					crdFiles[value.Get("kind").Pos().Position().File] = true
				}
				if resource.Sensitive {
					in.store.Lines.HideSecrets(value)
				}
			}
			if file := in.reporting(all, resource.File, walked[root.Dir] || root.Unit != ""); file != nil {
				in.instances[file] = append(in.instances[file], instance{root, resource, samples[resource]})
			}
		}
	}
	if remote := loader.Remote(); len(remote) > 0 {
		all.Note("remote modules are not read, so what they deploy is not judged; check their plan: " + render.SomeOf(remote))
	}
	broken, anyWalked := loader.Broken(), len(units) > 0 || slices.Contains(slices.Collect(maps.Values(walked)), true)
	for _, absolute := range slices.Sorted(maps.Keys(broken)) {
		if file := in.reporting(all, absolute, anyWalked); file != nil {
			in.broken[file] = broken[absolute]
		}
	}
	return in.units(all, slices.DeleteFunc(code, func(file *render.File) bool { return !file.IsClaimed }), roots, in.setAsideRead(all, crdFiles)), nil
}

// claimCode takes the files of code. It returns their folders, each with whether
// it was given whole, the files of Terragrunt's units, and whether any was given by an absolute path.
func (in *Input) claimCode(all *render.Files) (walked map[string]bool, units []string, inFull bool) {
	walked = map[string]bool{}
	for file := range all.Unclaimed() {
		switch dir := filepath.Dir(file.Absolute); {
		case !IsCode(file.Name):
		case file.Absolute == "":
			file.Ignored = "is Terraform code that is not a file in a module's folder"
		case !config.IsSource(file.Name):
			file.IsClaimed, units, inFull = true, append(units, file.Absolute), inFull || filepath.IsAbs(file.Name)
		default:
			file.IsClaimed, walked[dir], inFull = true, walked[dir] || !file.Named, inFull || filepath.IsAbs(file.Name)
		}
	}
	return walked, units, inFull
}

// reporting claims the file under which results go, or returns nil if they are not wanted.
func (in *Input) reporting(all *render.Files, absolute string, mayAdd bool) *render.File {
	file := all.At(absolute)
	if file == nil && mayAdd {
		file = all.Add(in.store.Name(absolute), absolute)
	}
	if file != nil && file.IsUnclaimed() {
		file.IsClaimed = true
	}
	return file
}

// setAsideRead keeps the modules' templates and manifests from being checked raw.
// It returns the files with CRDs that no resource and no other input will supply.
func (in *Input) setAsideRead(all *render.Files, crdFiles map[string]bool) []load.File {
	var sources []load.File
	uses := in.store.Uses()
	for _, absolute := range slices.Sorted(maps.Keys(uses)) {
		switch file := all.At(absolute); {
		case file == nil || !file.IsUnclaimed():
		case uses[absolute]&files.AsManifest != 0:
			file.Ignored = "is a manifest of a Terraform module, and checked only through it"
		case uses[absolute]&files.AsTemplate != 0:
			file.Ignored = "is a template of a Terraform module, which makes no manifest of it"
		default:
			continue
		}
		name := in.store.Name(absolute)
		if text := in.store.Text(name); !crdFiles[name] && strings.Contains(text, "CustomResourceDefinition") {
			sources = append(sources, load.File{Name: name, Fallback: true,
				Read: func(*yamljson.Buffer) ([]byte, error) { return yamljson.Text([]byte(text)) }})
		}
	}
	return sources
}

func (in *Input) unparsed(problem diag.Diagnostic) render.Resource {
	name := problem.Position.File
	return render.Resource{Pos: tree.Pos{File: &name, Line: int32(problem.Position.Line)}, Found: diag.List{problem}, Lines: in.store.Lines,
		Skip: render.Unknown, Reason: "the file cannot be read as code or as variables",
		Excerpts: func() *source.Lines {
			if !IsCode(name) || source.CodeLooksSecret([]byte(in.store.Text(name))) {
				return nil
			}
			return in.store.Lines
		}}
}

func (in *Input) convert(each instance, lines *source.Lines) render.Resource {
	return render.Resource{Pos: each.resource.Pos, Address: each.resource.Address, Root: in.unitName(each.root), Value: each.resource.Stored(), Lines: lines,
		Delivery: render.Delivery{By: render.Terraform, IsPruned: !each.resource.KeepsObject, HowToKeep: manifests.HowToKeep},
		Variants: each.resource.Values, IsAbsent: each.resource.Absent,
		Spell:    each.resource.Speller(),
		Excerpts: func() *source.Lines { return excerptsOf(each.resource, lines) },
		Decide: func(judge render.Judge) render.Verdict {
			verdict := decider{in, each, judge}.decide()
			if !each.resource.Sensitive {
				in.hideWrittenSecrets(lines, verdict.Diagnostics)
			}
			return verdict
		}}
}

// Planned returns the resources of a document if it is the output of "terraform
// show -json". They have no excerpts, since a plan is one line with every secret on it.
func (in *Input) Planned(document *tree.Value) ([]render.Resource, bool) {
	root := terraform.Planned(document)
	if root == nil {
		return nil, false
	}
	var resources []render.Resource
	for _, resource := range root.Resources {
		switch each := (instance{root: root, resource: resource}); {
		case resource.Lost != nil:
			resources = append(resources, render.Resource{Pos: resource.Pos, Address: resource.Address, About: resource.Lost, Found: resource.Diagnostics})
		case resource.IsRelease:
			resources = append(resources, in.newRelease(each).unit(&render.File{}).Resources()...)
		default:
			resources = append(resources, in.convert(each, nil))
		}
	}
	return resources, true
}
