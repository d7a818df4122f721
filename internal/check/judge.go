package check

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/schema"
)

// judge gives the verdict on one resource. Earlier is what reading it has found.
func (r *Run) judge(value *tree.Value, earlier diag.List) Result {
	result := Result{
		Line: int(value.Pos().Line), Value: value, APIVersion: shown(value, "apiVersion"), Kind: shown(value, "kind"),
		Namespace: shown(value, "metadata", "namespace"), Name: shown(value, "metadata", "name"),
	}
	if r.filters.skips(result.APIVersion, result.Kind) {
		result.Status, result.Reason, result.skip = Skipped, "matches --skip", skippedOnRequest
		return result
	}
	var err error
	var missing *kinds.LookupError
	switch result.Schema, err = r.registry.For(value); {
	case err == nil:
		r.settle(&result, append(slices.Clip(earlier), r.diagnose(value, result.Schema)...))
	case errors.Is(err, kinds.ErrNoSchema) && r.options.AllowMissingSchemas:
		result.Status, result.Reason, result.skip = Skipped, "no CRD defines its kind", skippedForNoSchema
	case errors.As(err, &missing):
		if errors.Is(err, kinds.ErrNoSchema) && missing.Suggestion == "" {
			missing.Help = "pass its CRD with --crd, or skip such kinds with --allow-missing-schemas"
		}
		if r.settle(&result, append(slices.Clip(earlier), missing.Diagnostic)); result.Status == Valid {
			result.Status, result.Reason = Skipped, missing.Message
		}
	default:
		result.Status, result.Reason, result.skip = Skipped, err.Error(), skippedAsUnknown
	}
	return result
}

func shown(value *tree.Value, keys ...string) string {
	if field := value.Dig(keys...); !field.IsSensitive() {
		return field.Text()
	}
	return ""
}

func (r *Run) diagnose(value *tree.Value, handle *kinds.Handle) diag.List {
	if !r.options.TypesOnly {
		return r.validator.Validate((*manifest.Value)(value), (*schema.Schema)(handle))
	}
	c := findings.New(value)
	conform.Resource(c, value, handle.Kind(), conform.For(value))
	return c.Diagnostics()
}

// settle gives a result the diagnostics that are not ignored, and the status that follows.
func (r *Run) settle(result *Result, found diag.List) {
	result.Status, result.Diagnostics = Valid, nil
	for _, diagnostic := range findings.Sorted(found) {
		if r.filters.ignores(diagnostic) {
			continue
		}
		if diagnostic.Severity == diag.Error {
			result.Status = Invalid
		}
		if diagnostic.Code == diag.CodeUnknownField && diagnostic.Help == "" && result.Schema != nil {
			diagnostic.Help = r.fieldHelp(result.Schema, diagnostic)
		}
		result.Diagnostics = append(result.Diagnostics, Diagnostic{Diagnostic: diagnostic})
	}
}

// fieldHelp gives the command that lists the fields beside an unknown one.
func (r *Run) fieldHelp(handle *kinds.Handle, unknown diag.Diagnostic) string {
	node, declared := handle.Node(), diag.Path{diag.Key("KIND")}
	for _, step := range unknown.Path[:max(len(unknown.Path)-1, 0)] {
		if key, isKey := step.Key(); isKey && node.Property(key) != nil {
			node, declared = node.Field(key), append(declared, step)
		} else {
			node = node.Element()
		}
	}
	words := []string{"morphcheck", "explain"}
	if file := handle.File(); file != "" {
		words = append(words, "--crd", shellWord(r.sourceOf(file)))
	}
	words = append(words, shellWord(r.registry.Spelling(handle)+strings.TrimPrefix(declared.String(), "KIND")))
	action := "remove it"
	if unknown.Suggestion != "" {
		action = "rename it"
	}
	return action + ", or list the fields with: " + strings.Join(words, " ")
}

// sourceOf returns the --crd path that a schema's file was found under. A CRD
// among the inputs has none, and is named itself.
func (r *Run) sourceOf(file string) string {
	for _, path := range r.options.CRDs {
		if below, err := filepath.Rel(path, file); err == nil && filepath.IsLocal(below) {
			return path
		}
	}
	return file
}

func shellWord(text string) string {
	if strings.ContainsAny(text, " \t\n\"'`$&|;<>()[]{}*?!#~") {
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	return text
}
