package kustomize

import (
	"bytes"
	"sync"

	"github.com/morphcheck/morphcheck/internal/source"
)

// lines returns the lines of all files of the roots, and a function that first hides those that may hold a secret.
func (p *project) lines(roots []*root) (*source.Lines, func() *source.Lines) {
	byName := map[string]*file{}
	for _, f := range p.files {
		byName[f.name] = f
	}
	lines := source.NewLines(func(name string) []byte {
		if f := byName[name]; f != nil {
			return f.read().text
		}
		return nil
	})
	return lines, sync.OnceValue(func() *source.Lines {
		seen := map[*entry]bool{}
		for _, r := range roots {
			for _, k := range r.all {
				if text := k.file.read().text; bytes.Contains(bytes.ToLower(text), []byte("literals")) && bytes.Contains(bytes.ToLower(text), []byte("secret")) || source.LooksSecret(text) {
					lines.HideFile(k.file.name)
				}
			}
			for _, u := range r.uses {
				if !seen[u.entry] {
					seen[u.entry] = true
					u.hideSecrets(lines)
				}
			}
		}
		return lines
	})
}

func (u use) hideSecrets(lines *source.Lines) {
	for _, read := range u.inputs {
		if u.key != "replacements" {
			lines.HideFile(read.file.name)
		}
	}
	if u.body == nil || u.body.path == "" {
		return
	}
	c := u.body.read()
	if u.role == pluginRole || u.value.Dig("target", "kind").Text() == "Secret" || (c.fault != nil || u.role == patchRole) && source.LooksSecret(c.text) {
		lines.HideFile(u.body.name)
	}
	for _, t := range c.parts {
		if (len(t.warnings) > 0 || !isManifest(t)) && source.LooksSecret(c.text) {
			lines.HideFile(u.body.name)
			return
		}
		if source.Conceal(t.value).IsSensitive() {
			first := int(t.document.Start.Line)
			lines.Hide(u.body.name, first, first+bytes.Count(t.document.Text, []byte("\n")))
		}
	}
}

func isManifest(t *part) bool { return t.value.Get("kind") != nil && t.value.Get("metadata") != nil }
