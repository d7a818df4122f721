package check

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
)

// fieldHelp gives the command that lists the fields beside an unknown one.
func (r *Run) fieldHelp(result *Result, unknown diag.Diagnostic) string {
	handle := result.Schema
	node, declared := handle.Node(), diag.Path{diag.Key("KIND")}
	for _, step := range unknown.Path[:max(len(unknown.Path)-1, 0)] {
		if key, isKey := step.Key(); isKey && node.Property(key) != nil {
			node, declared = node.Field(key), append(declared, step)
		} else {
			node = node.Element()
		}
	}
	words := []string{"morphcheck", "explain"}
	isPulled := !handle.Kind().Builtin && handle.File() == "" && handle.SchemaFolder() == ""
	if file := handle.File(); file != "" {
		words = append(words, "--crd", ShellWord(r.sourceOf(file)))
	} else if folder := handle.SchemaFolder(); folder != "" {
		words = append(words, "--schemas", ShellWord(folder))
	}
	words = append(words, ShellWord(cmp.Or(result.registry, r.Registry()).Spelling(handle)+strings.TrimPrefix(declared.String(), "KIND")))
	action := "remove it"
	if unknown.Suggestion != "" {
		action = "rename it"
	}
	help := action + ", or list the fields with: " + strings.Join(words, " ")
	if isPulled && unknown.Suggestion == "" {
		help += "; if the field is new, get a newer schema with pull-crds --refresh --from"
	}
	return help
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

// ShellWord quotes text for a command that a message suggests.
func ShellWord(text string) string {
	if strings.ContainsAny(text, " \t\n\"'`$&|;<>()[]{}*?!#~") {
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	return text
}
