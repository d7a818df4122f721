package chart

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/render/chart/engine"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Hides reports whether a line of values or of the chart may hold a secret, so that no excerpt may show it.
func (r *Result) Hides(position diag.Position) bool {
	if r.chart.root == nil {
		return true // values that cannot be read
	}
	for _, t := range r.chart.templates[1:] {
		if t.file != nil && *t.file == position.File {
			return source.LooksSecret(t.Text)
		}
	}
	position.Column = 0
	return r.secretLines()[position]
}

func (r *Result) findSecretLines() map[diag.Position]bool {
	lines, secrets := map[diag.Position]bool{}, r.textOfSecrets()
	makesSecrets := slices.ContainsFunc(r.chart.templates[1:], func(t *template) bool { return bytes.Contains(t.Text, []byte("Secret")) })
	for _, values := range [...]*tree.Value{r.values.Value, r.defaults} {
		for path, part := range partsOf(values) {
			value, forms := part.Value, spellings(part.Value)
			if !isScalar(value) || !isPlaced(value.Pos()) {
				continue
			}
			if value.IsSensitive() || value.Kind() != tree.Bool && source.CodeLooksSecret([]byte(path.String())) ||
				slices.ContainsFunc(forms, func(text string) bool { return strings.Contains(secrets, text) }) ||
				// Text that went nowhere, as under a misspelt key, may have been meant for a Secret.
				makesSecrets && value.Kind() == tree.String && len(forms) > 0 && !r.isPrinted(forms[0]) {
				lines[diag.Position{File: *value.Pos().File, Line: int(value.Pos().Line)}] = true
			}
		}
	}
	return lines
}

func (r *Result) isPrinted(text string) bool {
	return r.base != nil && slices.ContainsFunc(r.base.Files, func(file engine.File) bool { return bytes.Contains(file.Text, []byte(text)) })
}

// textOfSecrets returns all that is concealed in the documents, also decoded.
func (r *Result) textOfSecrets() string {
	if r.base == nil {
		return ""
	}
	var text strings.Builder
	for _, d := range r.base.documents {
		if !bytes.Contains(d.text, []byte("Secret")) {
			continue
		}
		value, _ := d.parse()
		for _, part := range partsOf(source.Conceal(value)) {
			if part.Value.IsSensitive() && isScalar(part.Value) {
				decoded, _ := base64.StdEncoding.DecodeString(part.Value.Text()) // as far as it is base64
				text.WriteString(part.Value.Literal() + "\n" + string(decoded) + "\n")
			}
		}
	}
	return text.String()
}
