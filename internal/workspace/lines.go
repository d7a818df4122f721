package workspace

import (
	"bytes"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// Lines returns the lines of any file, by the name that a position gives it.
// There is no excerpt of a document that may hold a secret.
func (w *Workspace) Lines() *source.Lines { return w.lines }

func (w *Workspace) textNamed(name string) []byte {
	if w.parent != nil {
		return w.parent.textNamed(name)
	}
	text, _ := w.Text(w.Canonical(name)) // what cannot be read has no lines
	return text
}

type lineRange struct{ first, last int }

func (w *Workspace) isSecretLine(position diag.Position) bool {
	secret := remember(&w.secrets, position.File, func() []lineRange { return secretLines(position.File, w.textNamed(position.File)) })
	return slices.ContainsFunc(secret, func(lines lineRange) bool { return lines.first <= position.Line && position.Line <= lines.last })
}

func secretLines(name string, text []byte) (secret []lineRange) {
	for document := range yamljson.Split(name, text) {
		value, found := source.Parse(document)
		isManifest := value.Get("kind") != nil && value.Get("metadata") != nil
		if (len(found) > 0 || value != nil && !isManifest) && source.LooksSecret(text) {
			return []lineRange{{1, len(text)}}
		}
		if source.Conceal(value).IsSensitive() {
			first := int(document.Start.Line)
			secret = append(secret, lineRange{first, first + bytes.Count(bytes.TrimRight(document.Text, "\n"), []byte("\n"))})
		}
	}
	return secret
}

// PlaceIn returns a function that maps a position in a string, such as an inline patch, to the
// file that holds the string. Only a literal block keeps its lines; all else stands at its start.
func (w *Workspace) PlaceIn(text *tree.Value) func(tree.Pos) tree.Pos {
	at := text.Pos()
	file := at.Position().File
	header, _ := w.lines.Line(file, int(at.Line))
	if runes := bytes.Runes(header); at.Column < 1 || int(at.Column) > len(runes) || runes[at.Column-1] != '|' {
		return func(tree.Pos) tree.Pos { return at }
	}
	inner := strings.Split(text.Text(), "\n")
	return func(pos tree.Pos) tree.Pos {
		line, exists := w.lines.Line(file, int(at.Line+pos.Line))
		if !exists || pos.Line < 1 || int(pos.Line) > len(inner) {
			return at
		}
		indent := max(indentOf(string(line))-indentOf(inner[pos.Line-1]), 0)
		return tree.Pos{File: at.File, Line: at.Line + pos.Line, Column: pos.Column + int32(indent)}
	}
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
