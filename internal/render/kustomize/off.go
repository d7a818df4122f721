package kustomize

import (
	"path/filepath"

	"github.com/morphcheck/morphcheck/internal/render"
)

// Off is the renderer that builds nothing. It sets aside kustomizations, and what they list as other than resources.
type Off struct{ Project *Project }

// Claim sets the files aside.
func (o Off) Claim(files *render.Files) ([]*render.Unit, error) {
	o.Project.mutex.Lock()
	defer o.Project.mutex.Unlock()
	isResource := map[string]bool{}
	for _, k := range (&Renderer{Project: o.Project}).candidates(files) {
		if k.file.read().fault != nil {
			continue // its syntax error is reported as that of any file
		}
		files.SetAside(k.file.path, "is a kustomization, which is not built")
		files.Note("kustomizations are not built, and their patches are not checked; pipe in the output, as in: kustomize build DIR | morphcheck")
		for _, e := range k.entries {
			for _, path := range e.reads() {
				isResource[path] = isResource[path] || e.role == resourceRole && e.chart == nil
			}
		}
	}
	for path, checked := range isResource {
		if !checked && !IsKustomization(filepath.Base(path)) {
			files.SetAside(path, "is a patch or an input that a kustomization lists")
		}
	}
	return nil, nil
}
