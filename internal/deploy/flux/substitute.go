package flux

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"go.yaml.in/yaml/v2"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/deploy"
	"github.com/morphcheck/morphcheck/internal/render"
	secrets "github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// Flux prints each object as YAML, replaces variables in that text, and reads it again. A value
// has no line breaks, so it can only change the scalar that it lands in. Each scalar is
// therefore put through the same three steps by itself, and all positions stay.

// largestGrowth bounds the text that variables add to the objects of one Kustomization.
const largestGrowth = 32 << 20

var errTooLarge = fmt.Errorf("variables may add more than the limit of %d MiB to the objects of the Kustomization", largestGrowth>>20)

// substitution is the work on one object.
type substitution struct {
	*variables
	resource render.Resource
	isSecret bool
	path     diag.Path
	found    diag.List
	// uses has what has landed at each position.
	uses map[diag.Position]use
}

// use is the variable that is to blame for a scalar.
type use struct {
	name string
	// losesType is set if the scalar is no string any more.
	losesType bool
}

func (v *variables) substitute(resource render.Resource) render.Resource {
	s := &substitution{variables: v, resource: resource, isSecret: secrets.IsSecret(resource.Value)}
	if resource.Value = s.value(resource.Value, "key: "); len(s.found) > 0 && !v.isGuess {
		resource.Found = slices.Concat(resource.Found, s.found)
	}
	if len(s.uses) == 0 {
		return resource
	}
	return resource.Relocating(s.relocate)
}

// relocate moves a finding to the variable, unless the way in which it is used is what is wrong.
func (s *substitution) relocate(found diag.Diagnostic) (diag.Diagnostic, bool) {
	switch used, isSubstituted := s.uses[found.Position]; {
	case !isSubstituted || found.Code == diag.CodeFlux:
	case used.losesType && found.Code == diag.CodeType:
		found.Message += fmt.Sprintf(", since Flux drops the quotes around ${%s}", used.name)
		found.Help = fmt.Sprintf(`give Flux a variable q that holds a quote mark, and write ${q}${%s}${q}`, used.name)
	case s.values[used.name].Pos().Line > 0:
		found.Message += fmt.Sprintf(" (the variable %s lands at %s:%d)", used.name, found.Position.File, found.Position.Line)
		found.Position = s.values[used.name].Pos().Position()
	}
	return found, true
}

// value substitutes in a value that is printed after a prefix.
func (s *substitution) value(value *tree.Value, prefix string) *tree.Value {
	switch value.Kind() {
	case tree.String:
		return s.scalar(value, prefix)
	case tree.List:
		return value.MapItems(func(i int, item *tree.Value) *tree.Value {
			s.path = append(s.path, diag.Index(i))
			defer func() { s.path = s.path[:len(s.path)-1] }()
			return s.value(item, "- ")
		})
	}
	value = value.MapFields(func(field tree.Field) *tree.Value {
		s.path = append(s.path, diag.Key(field.Key))
		defer func() { s.path = s.path[:len(s.path)-1] }()
		return s.value(field.Value, "key: ")
	})
	if !slices.ContainsFunc(value.Fields(), func(field tree.Field) bool { return strings.Contains(field.Key, "$") }) {
		return value
	}
	var fields []tree.Field
	for _, field := range value.Fields() {
		switch key := s.scalar(tree.NewString(field.Key, field.Pos), "key: "); {
		case key.IsSensitive():
			field.Key = render.StandIn + strconv.Itoa(len(fields)) // a key shows in paths
		case key.Kind() == tree.String:
			field.Key = key.Text()
		default:
			field.Key = key.Literal()
		}
		fields = append(slices.DeleteFunc(fields, func(other tree.Field) bool { return other.Key == field.Key }), field)
	}
	return value.WithFields(fields)
}

func (s *substitution) scalar(written *tree.Value, prefix string) *tree.Value {
	if !strings.Contains(written.Text(), "$") {
		return written
	}
	unknown := tree.NewString(render.StandIn, tree.Pos{}).Replacing(written)
	if s.growth > largestGrowth {
		return unknown // which has been reported
	}
	var container any = map[string]string{"key": written.Text()}
	if prefix == "- " {
		container = []string{written.Text()}
	}
	printed, _ := yaml.Marshal(container) // a string always prints
	replaced, names, err := s.replace(written, string(printed))
	s.growth += len(replaced) - len(printed)
	switch {
	case errors.Is(err, errTooLarge) || s.growth > largestGrowth:
		s.report(diag.Error, written, 0, errTooLarge.Error())
		s.growth = largestGrowth + 1
		return unknown
	case err != nil:
		s.report(diag.Error, written, s.firstUnreadable(written), "Flux cannot read a variable here: "+err.Error()).
			Help = "write $${...} for a ${...} that is not Flux's, or annotate the object with kustomize.toolkit.fluxcd.io/substitute: disabled"
		return unknown
	case replaced == string(printed):
		return written
	}
	isKnown := !slices.ContainsFunc(names, func(name string) bool {
		return s.values[name] == nil && s.isOpen || render.HasStandIn(s.values[name].Text())
	})
	result, isRead := readBack(replaced)
	switch {
	case !isKnown && !render.HasStandIn(result.Text()):
		return unknown
	case !isRead:
		s.report(diag.Error, written, 0, "this is no YAML any more once Flux has put in "+strings.Join(names, ", ")).
			Help = "Flux drops the quotes first; write ${q}...${q} with a variable q that holds a quote mark"
		return unknown
	}
	result = render.Moved(result, func(tree.Pos) tree.Pos { return written.Pos() })
	if written.IsSensitive() || slices.ContainsFunc(names, func(name string) bool { return s.values[name].IsSensitive() }) {
		// Messages name keys and kinds, so what a secret makes of those is not judged.
		if hasKeys(result) || len(s.path) == 1 && (s.path[0] == diag.Key("kind") || s.path[0] == diag.Key("apiVersion")) {
			return unknown
		}
		result = result.AsSensitive()
	}
	if name := s.culprit(written.Text(), names); name != "" && isKnown {
		if s.uses == nil {
			s.uses = map[diag.Position]use{}
		}
		s.uses[written.Pos().Position()] = use{name, result.Kind() != tree.String}
	}
	return result
}

func hasKeys(value *tree.Value) bool {
	return len(value.Fields()) > 0 || slices.ContainsFunc(value.Items(), hasKeys)
}

// replace returns a text with its variables replaced, and their names. It reports those that are not set.
func (s *substitution) replace(written *tree.Value, text string) (replaced string, names []string, _ error) {
	template, err := envsubst.Parse(text)
	if err != nil {
		return "", nil, err
	}
	if s.mayExplode(text) {
		return "", nil, errTooLarge
	}
	unset := map[string]string{}
	for {
		last := ""
		replaced, err = template.Execute(func(name string) (string, bool) {
			if last = name; !slices.Contains(names, name) {
				names = append(names, name)
			}
			if text, isReported := unset[name]; isReported || s.values[name] != nil {
				return text + s.values[name].Text(), true
			}
			if s.isOpen {
				return render.StandIn, true
			}
			return "", false
		})
		if _, isReported := unset[last]; err == nil || isReported {
			return replaced, names, err
		}
		unset[last] = s.reportUnset(written, last)
	}
}

// mayExplode bounds the result: each replacement within another can multiply the length.
func (s *substitution) mayExplode(text string) bool {
	longest := 1
	for _, value := range s.values {
		longest = max(longest, len(value.Text()))
	}
	return strings.Count(text, "${")*longest > 2*largestGrowth || strings.Count(text, "//${") > 2 && strings.Contains(text, "}}}")
}

// reportUnset returns what stands in for the variable from here on.
func (s *substitution) reportUnset(written *tree.Value, name string) string {
	severity, message, standIn := diag.Error, " is not set, and has no default", render.StandIn
	if s.isLenient {
		severity, message, standIn = diag.Warning, " is not set, so this Flux leaves it empty", ""
	}
	offset := strings.Index(written.Text(), "${"+name)
	if (s.isSecret || written.IsSensitive()) && written.Text() != "${"+name+"}" {
		s.report(severity, written, offset, "a variable in this value"+message)
		return standIn
	}
	found := s.report(severity, written, offset, "the variable "+tree.Quote(name)+message)
	found.Suggestion, found.Help = suggest.Closest(name, maps.Keys(s.values)), "set it in postBuild, or write $${"+name+"} if it is not Flux's"
	return standIn
}

// firstUnreadable returns the offset of the first line that has a variable which Flux cannot read.
func (s *substitution) firstUnreadable(written *tree.Value) int {
	offset := 0
	for line := range strings.Lines(written.Text()) {
		if _, err := envsubst.Parse(line); err != nil {
			return offset + max(strings.Index(line, "${"), 0)
		}
		offset += len(line)
	}
	return 0
}

// report adds a finding at an offset in a string, where that can be told: in a block, or in a generator's file.
func (s *substitution) report(severity diag.Severity, written *tree.Value, offset int, message string) *deploy.Finding {
	before := written.Text()[:max(offset, 0)]
	inside := tree.Pos{Line: int32(strings.Count(before, "\n") + 1), Column: int32(len([]rune(before[strings.LastIndexByte(before, '\n')+1:])) + 1)}
	place := s.workspace.PlaceIn(written)
	if len(s.path) == 2 {
		key, _ := s.path[1].Key()
		place = placeOfData(s.workspace, &s.resource, key, written)
	}
	s.found = append(s.found, diag.Diagnostic{Severity: severity, Code: diag.CodeFlux, Path: slices.Clone(s.path), Position: place(inside).Position(), Message: message})
	return (*deploy.Finding)(&s.found[len(s.found)-1])
}

// culprit returns the variable to blame if a scalar is wrong: the one that is all of it, or the only one
// with more than a name may have. With none, the text around them may be at fault.
func (s *substitution) culprit(text string, names []string) string {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return s.values[name] == nil || strings.Trim(s.values[name].Text(), `"'`) == "" && len(names) > 1
	})
	if len(names) == 1 && strings.HasPrefix(text, "${") && strings.HasSuffix(text, "}") && !strings.Contains(text, "\n") {
		return names[0]
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return strings.Trim(s.values[name].Text(), "abcdefghijklmnopqrstuvwxyz0123456789-.") == ""
	})
	if len(names) == 1 && !strings.Contains(text, "\n") {
		return names[0]
	}
	return ""
}

// readBack returns the one value of a list or an object that was printed with one.
func readBack(text string) (*tree.Value, bool) {
	for document := range yamljson.Split("", []byte(text)) {
		value, found := document.Parse()
		if found.HasErrors() || value.Len() != 1 {
			break
		}
		if value.Kind() == tree.List {
			return value.Items()[0], true
		}
		return value.Fields()[0].Value, true
	}
	return nil, false
}
