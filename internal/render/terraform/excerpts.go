package terraform

import (
	"slices"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/terraform/manifests"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// excerptsOf returns the lines that a resource's findings may show, or nil.
func excerptsOf(resource *manifests.Resource, lines *source.Lines) *source.Lines {
	// Where evaluation has failed, nothing tells which of the values were meant for a Secret.
	failsNearASecret := func(found diag.Diagnostic) bool {
		line, _ := lines.Line(found.Position.File, found.Position.Line)
		return source.CodeLooksSecret(line)
	}
	if resource.Sensitive || len(resource.Values) == 0 && slices.ContainsFunc(resource.Diagnostics, failsNearASecret) {
		return nil
	}
	return lines
}

// hideWrittenSecrets hides the lines of findings on which a whole Secret is written, which no manifest need have used.
func (in *Input) hideWrittenSecrets(lines *source.Lines, found diag.List) {
	for _, diagnostic := range found {
		at := diag.Position{File: diagnostic.Position.File, Line: diagnostic.Position.Line}
		once, _ := in.seenLines.LoadOrStore(at, new(sync.Once))
		once.(*sync.Once).Do(func() {
			if line, _ := lines.Line(at.File, at.Line); source.Conceal(tree.NewString(string(line), tree.Pos{})).IsSensitive() {
				lines.Hide(at.File, at.Line, at.Line)
			}
		})
	}
}
