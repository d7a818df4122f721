package main

import (
	"go/ast"
	"strings"
)

// descriptionIn returns a comment without its markers and its notes to Kubernetes' own developers.
func descriptionIn(comment *ast.CommentGroup) string {
	text, _, _ := strings.Cut(comment.Text(), "\n---")
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if start := strings.TrimSpace(line); !strings.HasPrefix(start, "+") && !strings.HasPrefix(start, "TODO") {
			kept.WriteString(line)
		}
	}
	return strings.TrimSpace(kept.String())
}

// descriptions returns those of each definition's fields, and its own under "". The newest release's wording wins.
func (h history) descriptions() map[string]any {
	all := map[string]any{}
	for _, r := range h {
		for name, definition := range r.definitions {
			texts := map[string]string{"": definition.description}
			for field, property := range definition.Properties {
				texts[field] = property.description
			}
			all[name] = texts
		}
	}
	return all
}
