// Package helm is the input for Helm charts.
package helm

import (
	"path/filepath"

	"github.com/morphcheck/morphcheck/internal/check/input"
	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/source"
)

// Input sets aside the templates of charts.
type Input struct{}

// Claim sets the files aside.
func (*Input) Claim(files *input.Files, _ *load.Catalog) error {
	charts := chartFinder{files.FS, map[string]bool{}}
	for file := range files.Unclaimed() {
		if !file.Named && charts.holdsTemplates(filepath.Dir(file.Absolute)) {
			file.Ignored = "is a template of a Helm chart, which is not rendered"
			files.Note(input.NotRendered)
		}
	}
	return nil
}

// Split has nothing to do, since no file is claimed.
func (*Input) Split(*input.File, func(input.Batch)) error { return nil }

// chartFinder remembers which folders are, or are below, a chart's templates.
type chartFinder struct {
	files   source.FS
	answers map[string]bool
}

func (c chartFinder) holdsTemplates(folder string) bool {
	answer, known := c.answers[folder]
	if parent := filepath.Dir(folder); !known && parent != folder {
		answer = filepath.Base(folder) == "templates" && c.files.IsFile(filepath.Join(parent, "Chart.yaml")) || c.holdsTemplates(parent)
		c.answers[folder] = answer
	}
	return answer
}
