package partial

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Two marks stand for what is unknown in a string, so that the rest can still be
// split, indented and decoded. They are not valid UTF-8, and String lets nothing
// in that is not, so no input can forge one.
const (
	// Hole stands for some text.
	Hole = "\xed\xa0\x80"
	// Gap stands for any number of lines, even none.
	Gap = "\xed\xa0\x81"
)

// HasHoles reports whether a string's text holds a Hole or a Gap.
func HasHoles(text string) bool { return strings.Contains(text, Hole[:2]) }

// WithoutHoles returns the known parts of a string's text, joined.
func WithoutHoles(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, Hole, ""), Gap, "")
}

// String returns a string that is wholly known. All text from outside enters through it.
func String(text string, pos tree.Pos) *Value {
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, string(utf8.RuneError))
	}
	return StringWithHoles(text, pos)
}

// StringWithHoles returns a string made of holes, gaps and the text of other values.
func StringWithHoles(text string, pos tree.Pos) *Value {
	v := &Value{kind: tree.String, text: text, pos: pos, traits: holdsText, size: limits.NodeSize + len(text)}
	if HasHoles(text) {
		v.traits |= holdsUnknown
	}
	if strings.Contains(text, "apiVersion") {
		v.traits |= holdsManifest
	}
	return v
}

// Strings returns a tuple of known strings.
func Strings(texts []string, pos tree.Pos) *Value {
	items := make([]*Value, len(texts))
	for i, text := range texts {
		items[i] = String(text, pos)
	}
	return List(items, pos)
}

// A Mask carries holes through a library, which takes only valid text. It writes
// them as two private-use characters that the value at hand does not hold. These
// are as long as the marks, so offsets stay. The zero Mask is for known values.
type Mask struct{ hole, gap string }

const firstPrivateUse, lastPrivateUse = '\uE000', '\uF8FF'

// NewMask returns a mask for a value. It fails if the value leaves no characters free.
func NewMask(v *Value) (mask Mask, ok bool) {
	if !v.has(holdsUnknown | mayBecomeText) {
		return Mask{}, true
	}
	taken := map[rune]bool{}
	v.notePrivateUse(taken)
	for r := lastPrivateUse; r > firstPrivateUse; r-- {
		if !taken[r] && !taken[r-1] {
			return Mask{string(r), string(r - 1)}, true
		}
	}
	return Mask{}, false
}

func (v *Value) notePrivateUse(taken map[rune]bool) {
	notePrivateUse(v.text, taken)
	for _, item := range v.items {
		item.notePrivateUse(taken)
	}
	for _, f := range v.fields {
		notePrivateUse(f.Key, taken)
		f.Value.notePrivateUse(taken)
	}
}

// notePrivateUse also notes the characters that an escape of YAML or JSON spells.
func notePrivateUse(text string, taken map[rune]bool) {
	for i, r := range text {
		if r == '\\' {
			digits := strings.TrimLeft(text[i+1:min(i+len(`\U0000F8FF`), len(text))], "uU0")
			spelt, _ := strconv.ParseUint(digits[:min(len("F8FF"), len(digits))], 16, 16)
			r = rune(spelt)
		}
		if firstPrivateUse <= r && r <= lastPrivateUse {
			taken[r] = true
		}
	}
}

// Hide returns a string's text as a library may read it.
func (m Mask) Hide(text string) string {
	if !HasHoles(text) {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, Hole, m.hole), Gap, m.gap)
}

// Restore returns a library's text with its holes again, and with no others.
func (m Mask) Restore(text string) string {
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, string(utf8.RuneError))
	}
	if m.hole == "" {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, m.hole, Hole), m.gap, Gap)
}

// String returns a library's text as a string.
func (m Mask) String(text string, pos tree.Pos) *Value { return StringWithHoles(m.Restore(text), pos) }
