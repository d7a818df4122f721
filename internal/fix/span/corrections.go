package span

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A correction is a finding's one right fix, to the source and to the tree alike.
type correction struct {
	// path leads to the key that gets a new name, or to the scalar that becomes text.
	path    diag.Path
	renames bool
	text    string
	edits   []diag.Edit
	// isRespelling is set if it does more than add quotes, which a template may drop.
	isRespelling bool
}

func isOfFixableKind(found diag.Diagnostic) bool {
	return found.Suggestion != "" || found.Code == diag.CodeType || found.Code == diag.CodeRemovedAPI
}

// correctionOf returns nil unless a finding has one right fix, at a place that is certain.
func (r Resource) correctionOf(found diag.Diagnostic, schema *kinds.Node) *correction {
	if !isOfFixableKind(found) {
		return nil
	}
	marked, value := r.tokenOf(found), r.Value.Follow(found.Path)
	becomes := func(text string) *correction {
		return &correction{path: found.Path, text: text, edits: marked.replacedBy(text), isRespelling: true}
	}
	switch {
	case marked.role == nearby || r.Lines.IsEncrypted(found.Position.File):
	case marked.role == theKey:
		if path, isSure := r.misspeltKey(found, schema); isSure && isPlain(found.Suggestion) {
			return &correction{path: path, renames: true, text: found.Suggestion, edits: marked.replacedBy(found.Suggestion), isRespelling: true}
		}
	case found.Code == diag.CodeRemovedAPI:
		if newer := successor(r.Value, found); newer != "" {
			return becomes(newer)
		}
	case found.Code == diag.CodeType:
		node := NodeAt(schema, found.Path)
		if node != nil && node.Shape == kinds.String && (value.Kind() == tree.Bool || value.Kind() == tree.Number) {
			return &correction{path: found.Path, text: r.Lines.From(marked.start, marked.length), edits: marked.inQuotes()}
		}
	case isEnumInOtherCase(found, value.Text(), NodeAt(schema, found.Path)):
		respelt := becomes(found.Suggestion)
		if !marked.quoted && read(found.Suggestion).Text() != found.Suggestion { // such as "Off"
			respelt.edits[0].Text = strconv.Quote(found.Suggestion)
		}
		return respelt
	}
	return nil
}

var plainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_][\w-]*$`) })

// isPlain reports whether a key needs no quotes, in YAML or in HCL.
func isPlain(name string) bool { return plainName().MatchString(name) && read(name).Text() == name }

// misspeltKey returns the path of a key, and whether the finding's suggestion is surely its name.
func (r Resource) misspeltKey(found diag.Diagnostic, schema *kinds.Node) (diag.Path, bool) {
	path, name := found.Path, found.Suggestion
	above := path[:len(path)-1]
	var near []string
	if key := r.misspeltIdentity(found); key != "" {
		path, near = diag.Path{diag.Key(key)}, []string{name}
	} else if found.Code == diag.CodeUnknownField && !strings.Contains(found.Help, "one level") { // or else it may be misplaced
		near = NearNames(schema, path)
	}
	written := keyOf(path)
	if same := slices.DeleteFunc(slices.Clone(near), func(other string) bool { return !strings.EqualFold(other, written) }); len(same) > 0 {
		near = same
	}
	return path, len(near) == 1 && near[0] == name && isSlipOf(written, name) && !r.wouldRepeat(r.Value.Follow(above), written, name, found.Position)
}

// NearNames returns the declared fields that the unknown one at a path may be meant as, the nearest first.
func NearNames(schema *kinds.Node, path diag.Path) []string {
	if len(path) == 0 {
		return nil
	}
	var near []string
	names := slices.Collect(NodeAt(schema, path[:len(path)-1]).PropertyNames())
	for {
		name := suggest.Closest(keyOf(path), slices.Values(names))
		if name == "" {
			return near
		}
		near, names = append(near, name), slices.DeleteFunc(names, func(other string) bool { return other == name })
	}
}

var word = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Z]*[^A-Z]*`) })

// isSlipOf allows one wrong letter in each word. More makes another word: minReplicas is no slip of maxReplicas.
func isSlipOf(written, name string) bool {
	return suggest.IsTypo(written, name) || slices.EqualFunc(word().FindAllString(written, -1), word().FindAllString(name, -1), suggest.IsTypo)
}

// wouldRepeat reports whether an object has the name already, or another key that may get it.
// A key of another file is no repeat, since a patch overrides its base.
func (r Resource) wouldRepeat(object *tree.Value, written, name string, place diag.Position) bool {
	own := object.Locate(diag.Path{diag.Key(written)}, true).Position() // in a template, if place is in its values
	for _, field := range object.Fields() {
		isBeside := field.Pos.Position().File == place.File || field.Pos.Position().File == own.File || field.Pos.Line == 0 || r.Value.IsFromTerraform()
		if field.Key != written && isBeside && (field.Key == name || isSlipOf(field.Key, name) && r.isUnknown(field)) {
			return true
		}
	}
	return r.isWrittenBeside(name, place)
}

func (r Resource) isUnknown(field tree.Field) bool { return r.unknownFields[field.Pos.Position()] }

// isWrittenBeside looks in the text for a key of the same mapping, which a patch may have overridden or deleted.
func (r Resource) isWrittenBeside(name string, place diag.Position) bool {
	const farthest = 1000
	for _, step := range [...]int{-1, 1} {
		for at := place; max(at.Line-place.Line, place.Line-at.Line) < farthest; at.Line += step {
			line, exists := r.Lines.Line(at.File, at.Line)
			head := string(line[:min(len(line), place.Column-1)])
			if text := strings.TrimSpace(string(line[:min(len(line), longestToken)])); exists && (text == "" || text[0] == '#') {
				continue
			}
			opensItem := strings.Contains(head, "-")
			if !exists || strings.Trim(head, " -") != "" || strings.HasPrefix(string(line[:min(len(line), 3)]), "---") || opensItem && at.Line > place.Line {
				break
			}
			if key, _ := firstToken(r.Lines.From(at, len(name)+len(`"": `))); strings.Trim(key, `"'`) == name {
				return true
			}
			if opensItem {
				break
			}
		}
	}
	return false
}

// isEnumInOtherCase tells an enum from a name, which is suggested in lower case too but
// which other objects may refer to. A built-in kind's rules list the choices in the message.
func isEnumInOtherCase(found diag.Diagnostic, text string, node *kinds.Node) bool {
	if text == "" || !strings.EqualFold(text, found.Suggestion) || strings.ContainsAny(text, "\"'\\") {
		return false
	}
	if node == nil || len(node.Enum) == 0 {
		return strings.Contains(found.Message, strconv.Quote(found.Suggestion))
	}
	alike := slices.DeleteFunc(slices.Clone(node.Enum), func(choice *tree.Value) bool { return !strings.EqualFold(choice.Text(), text) })
	return len(alike) == 1
}

// applyTo returns the value with the correction made.
func (c *correction) applyTo(value *tree.Value, path diag.Path) *tree.Value {
	if len(path) == 0 {
		return tree.NewString(c.text, tree.Pos{}).Replacing(value)
	}
	key, isKey := path[0].Key()
	if !isKey {
		index, _ := path[0].Index()
		return value.MapItems(func(i int, item *tree.Value) *tree.Value {
			if i != index {
				return item
			}
			return c.applyTo(item, path[1:])
		})
	}
	if len(path) == 1 && c.renames {
		fields := slices.Clone(value.Without(c.text).Fields())
		for i := range fields {
			if fields[i].Key == key {
				fields[i].Key = c.text
			}
		}
		return value.WithFields(fields)
	}
	return value.MapFields(func(field tree.Field) *tree.Value {
		if field.Key != key {
			return field.Value
		}
		return c.applyTo(field.Value, path[1:])
	})
}
