package kustomize

import (
	"bytes"
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/source"
)

// hides reports whether a file holds a secret that only its use in the root shows: what
// a generator reads, a plugin's configuration, or a patch of a Secret.
func (r *root) hides(position diag.Position) bool {
	for _, k := range r.all {
		if text := bytes.ToLower(k.file.read().text); k.file.name == position.File && bytes.Contains(text, []byte("literals")) && bytes.Contains(text, []byte("secret")) {
			return true
		}
	}
	return slices.ContainsFunc(r.uses, func(u use) bool {
		if u.key != "replacements" && slices.ContainsFunc(u.inputs, func(read namedFile) bool { return read.file.name == position.File }) {
			return true
		}
		if (u.key == "secretGenerator" || u.value.Dig("target", "kind").Text() == "Secret") && u.value.Pos().Position().File == position.File {
			return true
		}
		return u.body != nil && !u.body.isMadeUp && u.body.name == position.File &&
			(u.role == pluginRole || u.value.Dig("target", "kind").Text() == "Secret" || u.role == patchRole && source.LooksSecret(u.body.read().text))
	})
}
