// Package render turns what a repository holds into the objects that would be sent.
//
// [Find] lists the files below some paths. Each [Renderer] in turn claims its own
// among them, and returns [Unit]s: a file, a kustomization, a chart or a module, with its
// settings. A Unit gives [Resource]s, and says which files it read. It never judges;
// only Terraform's branches ask the judge, to learn which of them would fail.
//
// The packages below this one are the renderers: plain YAML and JSON, kustomize, Helm
// and Terraform. Package deploy calls the same ones for Flux and Argo CD.
package render

import (
	"slices"
	"sync"

	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// CRDKind is the word by which a file shows that it may define a kind.
const CRDKind = "CustomResourceDefinition"

// A Renderer makes units of the files of one sort.
type Renderer interface {
	// Claim takes its files among the unclaimed ones, and sets aside those that must
	// not be read by themselves. An error means that the check cannot run.
	Claim(files *Files) ([]*Unit, error)
}

// A Unit is a path with the settings that it is rendered with. Its functions are safe
// for concurrent use. Nothing is rendered before Split or CRDs is called.
type Unit struct {
	// File is the file itself, the kustomization, the chart's Chart.yaml, or that of the deployer.
	File *File
	// Folder is where the unit lies in the tree of folders. It is empty for a pipe.
	Folder string
	// IsBuilt is set if its resources are made from other files, which their positions name.
	IsBuilt bool
	// Reads are the paths of the files that go into it, if it is built.
	Reads []string

	// Split submits the work in order. It may be called more than once. An error
	// means that the file cannot be read.
	Split func(submit func(Batch)) error
	// Mentions reports whether a word stands in what the unit is made of, which costs less than rendering it.
	Mentions func(word string) bool
	// CRDs returns the definitions that it holds, as objects or as files that have some.
	CRDs func() ([]*tree.Value, []load.File)
	// Fate is set for Terraform, alike on all units of one Folder. It takes the Address of a resource that the
	// base has in that Folder, and returns its address now. Unless isKept is set, an object that IsPruned is
	// destroyed if no resource at that address makes it any more, even if one at another address does.
	Fate func(earlier string) (address string, isKept bool)
}

// A Batch is a share of a unit's work. Batches run side by side.
type Batch func() []Resource

// Built returns a unit that is rendered once, as a whole, from some files of a workspace.
func Built(files *workspace.Workspace, file *File, folder string, reads []string, render Batch) *Unit {
	render = sync.OnceValue(render)
	unit := &Unit{File: file, Folder: folder, IsBuilt: true}
	for _, path := range reads {
		unit.Reads = append(unit.Reads, files.Origin(path))
	}
	unit.Split = func(submit func(Batch)) error {
		submit(render)
		return nil
	}
	unit.Mentions = func(word string) bool {
		return slices.ContainsFunc(reads, func(path string) bool {
			text, _ := files.Text(path) // a file that cannot be read fails when the unit is rendered
			return Mentions(text, word)
		})
	}
	unit.CRDs = func() (crds []*tree.Value, _ []load.File) {
		for _, resource := range render() {
			if resource.Value.Get("kind").Text() == CRDKind && !resource.IsPatch {
				crds = append(crds, resource.Value)
			}
		}
		return crds, nil
	}
	return unit
}

// Then returns the unit with its resources passed through change, which gets a slice of its own.
func (u *Unit) Then(change func([]Resource) []Resource) *Unit {
	changed := Built(nil, u.File, u.Folder, nil, func() []Resource { return change(u.Resources()) })
	changed.Reads, changed.Mentions = u.Reads, u.Mentions
	return changed
}

// Joined returns one unit with the resources of several, in the place of the first.
func Joined(units []*Unit) *Unit {
	joined := Built(nil, units[0].File, units[0].Folder, nil, func() (resources []Resource) {
		for _, unit := range units {
			resources = append(resources, unit.Resources()...)
		}
		return resources
	})
	for _, unit := range units {
		joined.Reads = append(joined.Reads, unit.Reads...)
	}
	joined.Mentions = func(word string) bool {
		return slices.ContainsFunc(units, func(unit *Unit) bool { return unit.Mentions(word) })
	}
	return joined
}

// Resources renders the whole unit. A file that cannot be read has none.
func (u *Unit) Resources() []Resource {
	var resources []Resource
	_ = u.Split(func(batch Batch) { resources = append(resources, batch()...) }) // it fails again when it is judged
	return resources
}
