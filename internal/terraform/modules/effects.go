package modules

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/terraform/expr"
	"github.com/morphcheck/morphcheck/internal/terraform/files"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
)

// noteEffects evaluates the code that no manifest may have needed, but that tells
// which files are templates and which lines hold a secret.
func (s *scope) noteEffects() {
	for _, b := range s.module.Blocks {
		isData := b.Kind == config.Data && b.IsLocalData()
		if len(b.Effects)+len(b.Secrets) == 0 && !isData && !b.IsSensitive() || s.run.budget.IsRootSpent() {
			continue
		}
		s.run.pending = nil
		_ = Recovering(b.Pos, func() { // the files are then checked as they are
			if isData || b.Kind == config.Local || b.IsSensitive() {
				s.named(s.run.budget, b.Name, b.Pos)
			}
			s.noteEffectsOfInstances(b, isData)
		})
	}
}

func (s *scope) noteEffectsOfInstances(b *config.Block, isData bool) {
	var templates, alternatives []*hclsyntax.FunctionCallExpr
	for _, written := range b.Effects {
		templates = append(templates, config.CallsOf(written, "templatefile")...)
		for _, branch := range config.Branches(written) {
			if b.HoldsManifest() || b.Kind == config.Local {
				alternatives = append(alternatives, config.CallsOf(branch, "file")...)
			}
		}
	}
	unevaluated := b.Effects
	if b.Kind == config.Local || b.HoldsManifest() {
		unevaluated = nil
	}
	for _, instance := range s.instances(s.run.budget, b) {
		for _, env := range instance.envs {
			budget := s.run.budget.Child()
			if isData && instance.uncertain {
				s.localData(budget, b, env)
			}
			for _, written := range unevaluated {
				env.Eval(budget, written)
			}
			for _, written := range b.Secrets {
				s.run.evaluator.HideCode(written)
				s.run.evaluator.Hide(env.Eval(budget, written))
			}
			s.notePaths(budget, env, templates, files.AsTemplate)
			s.notePaths(budget, env, alternatives, files.AsManifest)
		}
	}
}

// notePaths records the use of the files that calls name, on branches not taken too.
func (s *scope) notePaths(budget *limits.Budget, env expr.Env, calls []*hclsyntax.FunctionCallExpr, use files.Use) {
	folder := s.run.folder
	for _, call := range calls {
		path := env.Eval(budget, call.Args[0])
		for _, path := range append([]*partial.Value{path}, path.Branches()...) {
			switch name := path.Text(); {
			case path.IsText() && use == files.AsTemplate:
				folder.NoteIfTemplate(budget, name)
			case path.IsText():
				folder.Store.Note(folder.Absolute(name), use)
			case use == files.AsTemplate && strings.Contains(name, "/") && !strings.HasPrefix(name, partial.Hole):
				folder.NoteTemplates(budget, strings.ReplaceAll(name, partial.Hole, "*"))
			}
		}
	}
}
