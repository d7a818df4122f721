package kustomize

import (
	"path/filepath"

	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/render"
)

// Off is the input that builds nothing. It sets aside kustomizations, and what they list as other than resources.
type Off struct{}

// Claim sets the files aside.
func (Off) Claim(files *render.Files, _ *load.Catalog) error {
	p := newProject(files)
	isResource := map[*file]bool{}
	for _, k := range p.inRun() {
		if k.file.read().fault != nil {
			continue // its syntax error is reported as that of any file
		}
		p.setAside(k.file, "is a kustomization, which is not built")
		files.Note("kustomizations are not built, and their patches are not checked; pipe in the output, as in: kustomize build DIR | morphcheck")
		for _, e := range k.entries {
			for _, listed := range e.files() {
				isResource[listed] = isResource[listed] || e.role == resourceRole
			}
		}
	}
	for listed, checked := range isResource {
		if !checked && !IsKustomization(filepath.Base(listed.path)) {
			p.setAside(listed, "is a patch or an input that a kustomization lists")
		}
	}
	return nil
}

// Split has nothing to do, since no file is claimed.
func (Off) Split(*render.File, func(render.Batch)) error { return nil }
