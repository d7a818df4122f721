package terraform

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/terraform"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// resourcesPerBatch is the number of resources that is worth a hand-over to another core.
const resourcesPerBatch = 16

// units returns those of each file of code, and of each other one that results go under. The first has the files with CRDs.
func (in *Input) units(all *render.Files, code []*render.File, roots []*terraform.Root, crdFiles []load.File) (units []*render.Unit) {
	byFolder, isCode := map[string]*terraform.Root{}, map[*render.File]bool{}
	for _, root := range roots {
		byFolder[in.folderOf(root)] = root
	}
	for _, file := range code {
		isCode[file] = true
	}
	for _, file := range all.Sorted() {
		problem, isBroken := in.broken[file]
		if !isBroken && in.instances[file] == nil && !isCode[file] || !file.IsClaimed {
			continue
		}
		own := in.unitOf(file, byFolder[filepath.Dir(file.Path)], nil)
		if isBroken {
			own.Split = func(submit func(render.Batch)) error {
				submit(func() []render.Resource { return []render.Resource{in.unparsed(problem)} })
				return nil
			}
		}
		if isBroken || in.instances[file] == nil {
			units = append(units, own)
		}
		units = append(units, in.instanceUnits(all, file)...)
	}
	if len(units) > 0 {
		inCode := units[0].CRDs
		units[0].CRDs = func() ([]*tree.Value, []load.File) {
			crds, _ := inCode()
			return crds, crdFiles
		}
	}
	return units
}

// instanceUnits returns a unit for each release in a file, and one for its other blocks in each root module that reaches them.
func (in *Input) instanceUnits(all *render.Files, file *render.File) (units []*render.Unit) {
	for instances := in.instances[file]; len(instances) > 0; {
		root := instances[0].root
		end := slices.IndexFunc(instances, func(each instance) bool { return each.root != root })
		if end < 0 {
			end = len(instances)
		}
		ofRoot := instances[:end]
		instances = instances[end:]
		slices.SortStableFunc(ofRoot, func(a, b instance) int {
			return cmp.Or(cmp.Compare(a.resource.Pos.Line, b.resource.Pos.Line), cmp.Compare(a.resource.Pos.Column, b.resource.Pos.Column))
		})
		isRelease := func(each instance) bool { return each.resource.IsRelease }
		if others := slices.DeleteFunc(slices.Clone(ofRoot), isRelease); len(others) > 0 {
			units = append(units, in.unitOf(file, root, others))
		}
		for _, each := range ofRoot {
			if isRelease(each) {
				r := in.newRelease(each)
				r.setChartAside(all)
				units = append(units, r.unit(file))
			}
		}
	}
	return units
}

// unitOf returns the unit of some instances of a root module, which may be nil if there are none.
func (in *Input) unitOf(file *render.File, root *terraform.Root, instances []instance) *render.Unit {
	unit := &render.Unit{File: file, Folder: filepath.Dir(file.Path),
		Mentions: func(string) bool { return true }, // it has been evaluated already
		CRDs:     func() ([]*tree.Value, []load.File) { return crdsOf(instances), nil },
		Split: func(submit func(render.Batch)) error {
			for batch := range slices.Chunk(instances, resourcesPerBatch) {
				submit(func() []render.Resource {
					resources := make([]render.Resource, len(batch))
					for i, each := range batch {
						resources[i] = in.convert(each, in.store.Lines)
					}
					return resources
				})
			}
			return nil
		}}
	if root != nil {
		unit.Folder, unit.Fate = in.folderOf(root), root.Fate
	}
	return unit
}

func crdsOf(instances []instance) (crds []*tree.Value) {
	for _, each := range instances {
		for _, value := range each.resource.Values {
			if !each.resource.IsPatch() && value.Get("kind").Text() == render.CRDKind {
				crds = append(crds, value)
			}
		}
	}
	return crds
}

// folderOf returns where Terraform or Terragrunt is run. Its objects are nearest to those of the same place.
func (in *Input) folderOf(root *terraform.Root) string {
	if root.Dir == "" { // a plan
		return ""
	}
	return in.workspace.Canonical(cmp.Or(root.Unit, root.Dir))
}

// unitName returns the folder of a root's Terragrunt unit as results show it, or "".
func (in *Input) unitName(root *terraform.Root) string {
	if root.Unit == "" {
		return ""
	}
	return in.store.Name(root.Unit)
}

// setChartAside keeps a local chart from being checked by itself as well.
func (r *release) setChartAside(all *render.Files) {
	if r.settings.Path == "" || r.chartsAside[r.settings.Path] {
		return
	}
	r.chartsAside[r.settings.Path] = true
	for file := range all.Unclaimed() {
		if source.IsWithin(file.Path, r.settings.Path) {
			file.Ignored = "belongs to the Helm chart in " + r.workspace.Name(r.settings.Path) + ", which is judged as " + r.resource.Block + " deploys it"
		}
	}
}
