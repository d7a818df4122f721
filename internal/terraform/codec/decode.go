// Package codec turns partial values into YAML or JSON text and back. Each part
// keeps the place where it was written, through any number of rounds, and text
// with holes is read as far as it can be.
package codec

import (
	"errors"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/bundle"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// A Dialect is one way to read text.
type Dialect uint8

// The dialects.
const (
	// YAML is Terraform's yamldecode, and JSON its jsondecode.
	YAML Dialect = iota
	JSON
	// Kubectl reads the first document that is not empty, as the providers do.
	Kubectl
	// Release reads all documents into a list, as provider::morph::decode does.
	Release
)

func (d Dialect) parse(text string, hasHoles bool) (*tree.Value, diag.List) {
	switch {
	case d == Kubectl:
		return firstDocument(text)
	case d == Release:
		return allDocuments(text)
	case d == JSON && !hasHoles: // a bare hole is no JSON, but it is YAML
		return yamljson.ParseJSON("", []byte(text))
	}
	value, found := yamljson.YAMLDecode(text)
	if len(found) > 0 {
		value = source.ConcealMerged(value, found, []byte(text))
	}
	return value, found
}

func firstDocument(text string) (first *tree.Value, found diag.List) {
	for document := range yamljson.Split("", []byte(text)) {
		parsed, problems := source.Parse(document)
		switch {
		case first == nil:
			if first, found = parsed, problems; problems.HasErrors() {
				return nil, problems
			}
		case parsed != nil || problems.HasErrors():
			return first, append(found, diag.Diagnostic{Severity: diag.Warning, Code: diag.CodeTerraform, Position: document.Start.Position(),
				Message: "only the first document is applied, and the text from here on is dropped",
				Help:    "split the text with the data source kubectl_file_documents"})
		}
	}
	return first, found
}

func allDocuments(text string) (*tree.Value, diag.List) {
	start := tree.Pos{Line: 1, Column: 1}
	manifests, err := bundle.Decode("", text)
	if err == nil {
		return tree.NewList(manifests, start), nil
	}
	problem := diag.Diagnostic{Severity: diag.Error, Code: diag.CodeSyntax, Position: start.Position(), Message: err.Error()}
	errors.As(err, &problem)
	return nil, diag.List{problem}
}

// Decode parses a string into a value whose positions are in the files that the
// string came from. The warnings are the reader's.
func Decode(budget *limits.Budget, text *partial.Value, dialect Dialect, pos tree.Pos) (*partial.Value, diag.List) {
	switch {
	case text.IsUnknown():
		return partial.UnknownFrom(pos, text), nil
	case text.Kind() != tree.String:
		return partial.Failf(pos, "%s is not text that can be decoded", text.Noun()), nil
	case !spendOnParsing(budget, text.Text()):
		return partial.OverBudget(budget, pos), nil
	}
	mask, masked := partial.NewMask(text)
	if !masked {
		return partial.UnknownFrom(pos, text), nil
	}
	d := newDecoder(budget, text, mask)
	parsed, found := dialect.parse(d.grid.text, text.HasUnknown())
	for i := range found {
		found[i].Position = d.locate(tree.Pos{Line: int32(found[i].Position.Line), Column: int32(found[i].Position.Column)}, false).Position()
	}
	switch {
	case text.HasUnknown() && found.HasErrors():
		return IdentityOnly(d.text, partial.Because(pos, "the text cannot be parsed while parts of it are unknown"), pos), nil
	case found.HasErrors():
		return partial.Failure(pos, &partial.Cause{Diagnostic: found[0], Document: startOf(text)}), nil
	case parsed.IsNull() && text.HasUnknown():
		return partial.UnknownFrom(pos, text), nil
	case parsed == nil:
		return noDocument(dialect, pos), nil
	}
	for _, missing := range d.omissions {
		d.openAt(parsed, missing)
	}
	v := d.value(parsed, len(d.grid.text))
	switch {
	case !budget.Spend(0):
		return partial.OverBudget(budget, pos), nil
	case text.IsSensitive():
		return v.WithSensitiveValues(), nil // the path of a warning may show a secret
	case text.HasUnknown():
		return v, nil // unknown keys look alike
	}
	return v, found
}

// spendOnParsing counts the commas and lines too, so that dense text is refused before it becomes a tree.
func spendOnParsing(budget *limits.Budget, text string) bool {
	return budget.SpendBytes(len(text)) && budget.Spend(strings.Count(text, ",")+strings.Count(text, "\n"))
}

// DecodeBody is Decode for yaml_body. Its provider takes the first document even if that is empty.
func DecodeBody(budget *limits.Budget, text *partial.Value, pos tree.Pos) (*partial.Value, diag.List) {
	separators := 0
	for line := range strings.Lines(text.Text()) {
		rest, isSeparator := strings.CutPrefix(line, "---")
		if isSeparator {
			separators++
		}
		if separators > 1 {
			why := partial.Because(pos, "the first document is empty, and the provider reads no other").WithSeverity(diag.Error)
			why.Help, why.NeedsInstance, why.Document = `remove the first "---", or split the text with the data source kubectl_file_documents`, true, startOf(text)
			return partial.Failure(pos, why), nil
		}
		if rest = strings.TrimSpace(rest); rest != "" && rest[0] != '#' {
			break
		}
	}
	return Decode(budget, text, Kubectl, pos)
}

func noDocument(dialect Dialect, pos tree.Pos) *partial.Value {
	why := partial.Because(pos, "the text is empty or only a comment, which cannot be decoded").WithSeverity(diag.Error)
	if why.NeedsInstance = true; dialect != JSON {
		why.Help = `if it is a piece of split("---", ...), leave out the empty pieces, or use provider::kubernetes::manifest_decode_multi`
	}
	return partial.Failure(pos, why)
}

// startOf returns where a text's first line was written.
func startOf(text *partial.Value) tree.Pos {
	return text.SpanAt(len(text.Text()) - len(strings.TrimLeft(text.Text(), " \t\r\n"))).Pos
}

// IdentityOnly returns an unknown for text that cannot be decoded. Its kind can
// often still be told, from the least indented lines that name one.
func IdentityOnly(text *partial.Value, why *partial.Cause, pos tree.Pos) *partial.Value {
	if text.Cause().IsReported() {
		return partial.UnknownFrom(pos, text)
	}
	identity, least := map[string]string{}, len(text.Text())
	for _, line := range slices.Backward(text.Lines()) {
		if !strings.HasPrefix(line.Text(), "apiVersion:") && !strings.HasPrefix(line.Text(), "kind:") || line.Indent() > least {
			continue
		}
		if line.Indent() < least {
			clear(identity)
			least = line.Indent()
		}
		if !partial.HasHoles(line.Text()) {
			parsed, _ := yamljson.YAMLDecode(line.Text())
			for _, f := range parsed.Fields() {
				identity[f.Key] = f.Value.Text()
			}
		}
	}
	why.APIVersion, why.Kind, why.Document = identity["apiVersion"], identity["kind"], startOf(text)
	return partial.Unknown(pos, why)
}
