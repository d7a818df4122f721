package diag

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Step is one move into a value: to a key of an object, or to an item of a list.
type Step struct {
	key      string
	position int // the index plus one, so that the zero Step is a key
}

// Key returns the step to a field or a map entry.
func Key(name string) Step { return Step{key: name} }

// Index returns the step to a list item, counted from 0.
func Index(i int) Step { return Step{position: i + 1} }

// Key returns the step's key, and false for a step into a list.
func (s Step) Key() (string, bool) { return s.key, s.position == 0 }

// Index returns the step's index, and false for a step into an object.
func (s Step) Index() (int, bool) { return s.position - 1, s.position > 0 }

// Path leads from a resource to one of its values.
type Path []Step

// String writes the path like spec.ports[0].name. A key with more than ASCII
// letters, digits, "_" and "-" is quoted: metadata.labels["example.com/tier"].
func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		switch index, isIndex := step.Index(); {
		case isIndex:
			text.WriteString("[" + strconv.Itoa(index) + "]")
		case step.key == "" || strings.ContainsFunc(step.key, needsQuotes):
			text.WriteString("[" + strconv.Quote(step.key) + "]")
		case i > 0:
			text.WriteString("." + step.key)
		default:
			text.WriteString(step.key)
		}
	}
	return text.String()
}

// MarshalText writes the path as String does.
func (p Path) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads what String writes, and no other spelling.
func (p *Path) UnmarshalText(text []byte) error {
	var path Path
	for rest := string(text); rest != ""; {
		var step Step
		step, rest = cutStep(rest)
		path = append(path, step)
	}
	if path.String() != string(text) {
		return fmt.Errorf(`%.100q is not a path like spec.ports[0].name or metadata.labels["a.b"]`, text)
	}
	*p = path
	return nil
}

// cutStep reads the first step of a path. For a wrong text it returns a step that is written otherwise.
func cutStep(text string) (step Step, rest string) {
	inner, bracketed := strings.CutPrefix(text, "[")
	if !bracketed {
		text = strings.TrimPrefix(text, ".")
		if end := strings.IndexAny(text, ".["); end >= 0 {
			return Key(text[:end]), text[end:]
		}
		return Key(text), ""
	}
	if quoted, err := strconv.QuotedPrefix(inner); err == nil {
		key, _ := strconv.Unquote(quoted)
		return Key(key), strings.TrimPrefix(inner[len(quoted):], "]")
	}
	digits, rest, _ := strings.Cut(inner, "]")
	index, _ := strconv.Atoi(digits)
	return Index(index), rest
}

func needsQuotes(r rune) bool {
	plain := r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '_' || r == '-'
	return !plain
}

// AttributePath returns the path as Terraform wants it in a diagnostic, below
// the attribute that holds the manifest. That attribute may be nil.
func (p Path) AttributePath(below *tftypes.AttributePath) *tftypes.AttributePath {
	var steps []tftypes.AttributePathStep
	if below != nil {
		steps = below.Steps()
	}
	for _, step := range p {
		if index, isIndex := step.Index(); isIndex {
			steps = append(steps, tftypes.ElementKeyInt(index))
		} else {
			steps = append(steps, tftypes.AttributeName(step.key))
		}
	}
	return tftypes.NewAttributePathWithSteps(steps)
}
