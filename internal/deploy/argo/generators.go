package argo

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/morphcheck/morphcheck/internal/deploy"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// deepestGenerator is how often a matrix or a merge may hold another.
const deepestGenerator = 1

// generate returns the parameters of each Application of a generator. It reports false if they
// cannot be known, or if Argo CD refuses the generator; it has said which.
func (s *set) generate(generator *tree.Value, depth int) (all []parameters, isKnown bool) {
	fields := generator.Without("selector").Fields()
	if len(fields) != 1 {
		s.Refuse(generator, "an entry of generators must have exactly one generator")
		return nil, false
	}
	switch name, settings := fields[0].Key, fields[0].Value; {
	case name == "list":
		all, isKnown = s.list(settings)
	case name == "git":
		all, isKnown = s.git(settings)
	case (name == "matrix" || name == "merge") && depth > deepestGenerator:
		s.Refuse(settings, "a "+name+" generator can be nested only once")
	case name == "matrix":
		all, isKnown = s.matrix(settings, depth)
	case name == "merge":
		all, isKnown = s.merge(settings, depth)
	default:
		s.Skip(render.NeedsCluster, settings.At(fields[0].Pos), "", "not rendered, since the "+name+" generator needs live data")
	}
	if len(all) > mostApplications {
		s.Refuse(generator, fmt.Sprintf("the generator makes more than the limit of %d Applications", mostApplications))
		return nil, false
	}
	return s.selected(all, generator.Get("selector")), isKnown
}

func (s *set) list(settings *tree.Value) ([]parameters, bool) {
	var all []parameters
	for _, element := range settings.Get("elements").Items() {
		if s.expander == nil {
			element = flattened(element)
			if i := slices.IndexFunc(element.Fields(), func(field tree.Field) bool { return field.Value.Kind() != tree.String }); i >= 0 {
				s.Refuse(element.Fields()[i].Value, "the value must be a string, unless goTemplate is set").Help = "put it in quotes"
				return nil, false
			}
		}
		all = append(all, element)
	}
	if text := settings.Get("elementsYaml"); text.Text() != "" {
		for document := range yamljson.Split("", []byte(text.Text())) {
			elements, found := document.Parse()
			if found.HasErrors() || !elements.IsNull() && elements.Kind() != tree.List {
				s.Refuse(text, "elementsYaml must be a list in YAML")
				return nil, false
			}
			all = append(all, render.Moved(elements, s.Workspace().PlaceIn(text)).Items()...)
		}
	}
	return all, true
}

// flattened joins the keys of nested values with dots, as templates other than Go's name them.
func flattened(value *tree.Value) *tree.Value {
	flat := tree.NewObject(nil, value.Pos())
	var add func(prefix string, value *tree.Value)
	add = func(prefix string, value *tree.Value) {
		for _, field := range value.Fields() {
			add(prefix+field.Key+".", field.Value)
		}
		for i, item := range value.Items() {
			add(prefix+strconv.Itoa(i)+".", item)
		}
		if value.Kind() != tree.Object && value.Kind() != tree.List {
			flat = flat.With(strings.TrimSuffix(prefix, "."), value)
		}
	}
	add("", value)
	return flat
}

func (s *set) git(settings *tree.Value) (all []parameters, isKnown bool) {
	files, isAtHand := open(s.Step, settings, "")
	if !isAtHand {
		return nil, false
	}
	takes := func(list, name string, matches func(pattern, name string) bool) (isTaken bool) {
		for _, entry := range settings.Get(list).Items() {
			if matches(entry.Get("path").Text(), name) {
				if isTaken = true; entry.Get("exclude").IsTrue() {
					return false
				}
			}
		}
		return isTaken
	}
	paths := files.Files(files.Root, func(folder string) bool {
		name := files.Relative(folder)
		if takes("directories", name, matchesFolder) && !strings.Contains("/"+name, "/.") {
			all = append(all, s.withPath(settings, nil, name, ""))
		}
		return mayHold(settings, name)
	})
	for _, file := range paths {
		name := files.Relative(file)
		if settings.Get("directories").Len() > 0 || !takes("files", name, matchesFile) {
			continue
		}
		contents, isRead := s.contentsOf(files, file)
		if !isRead {
			return nil, false
		}
		for _, content := range contents {
			all = append(all, s.withPath(settings, content, path.Dir(name), path.Base(name)))
		}
	}
	return all, true
}

func matchesFolder(pattern, name string) bool {
	isMatch, _ := path.Match(pattern, name) // a broken pattern matches nothing
	return isMatch
}

// matchesFile matches as git ls-files does, where * crosses folders, or else with ** for that.
func matchesFile(pattern, name string) bool {
	pattern = strings.TrimPrefix(pattern, "./")
	return matcher(pattern, false)(name) || doublestar.MatchUnvalidated(pattern, name)
}

// mayHold reports whether a folder lies on the way to what a git generator's patterns name, or below that.
func mayHold(settings *tree.Value, folder string) bool {
	return slices.ContainsFunc(pathsOf(settings), func(base string) bool {
		base = path.Clean(base)
		return base == "." || strings.HasPrefix(base+"/", folder+"/") || strings.HasPrefix(folder, base+"/")
	})
}

// contentsOf returns the object of a generator's file, or each of its list.
func (s *set) contentsOf(files deploy.Source, file string) ([]*tree.Value, bool) {
	s.reads = append(s.reads, file)
	name := files.Workspace.Name(file)
	text, _ := files.Workspace.Text(file) // one that cannot be read gives only its path
	for document := range yamljson.Split(name, text) {
		switch value, found := document.Parse(); {
		case found.HasErrors():
			s.Refuse(tree.NewNull(render.PosOf(found[0].Position)), "the generator cannot read this file: "+found[0].Message)
			return nil, false
		case value.Kind() == tree.List:
			return value.Items(), true
		case value.Kind() == tree.Object:
			return []*tree.Value{value}, true
		}
	}
	return []*tree.Value{nil}, true
}

// withPath adds to a file's content the parameters of its path, and the generator's values.
func (s *set) withPath(settings, content *tree.Value, folder, file string) parameters {
	var nowhere tree.Pos
	var segments []*tree.Value
	for segment := range strings.SplitSeq(folder, "/") {
		segments = append(segments, tree.NewString(segment, nowhere))
	}
	own := deploy.ObjectAt(nowhere, "basename", path.Base(folder), "basenameNormalized", normalize(path.Base(folder)))
	if file != "" {
		own = mergePatch(own, deploy.ObjectAt(nowhere, "filename", file, "filenameNormalized", normalize(file)))
	}
	added := deploy.ObjectAt(nowhere, "path", own.With("path", tree.NewString(folder, nowhere)).With("segments", tree.NewList(segments, nowhere)))
	if s.expander == nil {
		added = flattened(deploy.ObjectAt(nowhere, "path", own)).With("path", tree.NewString(folder, nowhere))
		for i, segment := range segments {
			added = added.With(fmt.Sprintf("path[%d]", i), segment)
		}
	}
	if prefix := settings.Get("pathParamPrefix").Text(); prefix != "" {
		added = deploy.ObjectAt(nowhere, prefix, added)
	}
	given := s.joined(content, added)
	if values := settings.Get("values"); values.Len() > 0 {
		given = s.joined(given, deploy.ObjectAt(nowhere, "values", s.fill(values, given)))
	}
	return given
}

// joined returns parameters with more of them, which win.
func (s *set) joined(given, more parameters) parameters {
	if given.Kind() != tree.Object {
		given = tree.NewObject(nil, tree.Pos{})
	}
	if s.expander == nil {
		given, more = flattened(given), flattened(more)
	}
	return mergePatch(given, more)
}

func (s *set) matrix(settings *tree.Value, depth int) (all []parameters, isKnown bool) {
	children := settings.Get("generators").Items()
	if len(children) != 2 {
		s.Refuse(settings, "a matrix must have exactly two generators")
		return nil, false
	}
	firsts, isKnown := s.generate(children[0], depth+1)
	var seconds []parameters
	isFixed := !strings.Contains(string(children[1].AppendIdentity(nil)), "{{")
	for i, first := range firsts {
		if i == 0 || !isFixed {
			second := s.withoutValues(children[1], first)
			if second == nil {
				return nil, false
			}
			if seconds, isKnown = s.generate(second, depth+1); !isKnown {
				return nil, false
			}
		}
		for _, second := range seconds {
			if i := slices.IndexFunc(second.Fields(), func(field tree.Field) bool {
				return s.expander == nil && first.Get(field.Key) != nil && !tree.Equal(first.Get(field.Key), field.Value)
			}); i >= 0 {
				s.Refuse(settings, "both generators of the matrix set "+tree.Quote(second.Fields()[i].Key)+", to different values").Help = "give a git generator a pathParamPrefix"
				return nil, false
			}
			if all = append(all, s.joined(second, first)); len(all) > mostApplications {
				return all, true // which is refused
			}
		}
	}
	return all, isKnown
}

// withoutValues fills a matrix's second generator with the first one's parameters. Its values are
// filled later, when they have its own parameters too.
func (s *set) withoutValues(generator *tree.Value, first parameters) *tree.Value {
	values := generator.Dig("git", "values")
	if values == nil || s.expander == nil {
		return s.fill(generator, first)
	}
	filled := s.fill(generator.With("git", generator.Get("git").Without("values")), first)
	if filled == nil {
		return nil
	}
	return filled.With("git", filled.Get("git").With("values", values))
}

// merge overrides the first generator's parameters with those of the others that have the same merge keys.
func (s *set) merge(settings *tree.Value, depth int) (all []parameters, isKnown bool) {
	keyOf := func(given parameters) (key string) {
		for _, name := range settings.Get("mergeKeys").Strings() {
			key += strconv.Quote(textOf(flattened(given).Get(name)))
		}
		return key
	}
	for i, child := range settings.Get("generators").Items() {
		overrides, isKnown := s.generate(child, depth+1)
		if !isKnown {
			return nil, false
		} else if i == 0 {
			all = overrides
			continue
		}
		byKey := map[string]parameters{}
		for _, override := range overrides {
			byKey[keyOf(override)] = override
		}
		for j, given := range all {
			if override := byKey[keyOf(given)]; override != nil {
				all[j] = s.joined(given, override)
			}
		}
	}
	return all, true
}

// selected keeps the parameters that a generator's selector takes. Unlike labels they may hold any text.
func (s *set) selected(all []parameters, written *tree.Value) []parameters {
	var selector metav1.LabelSelector
	fields, isSet := written.ToGo().(map[string]any)
	if !isSet || runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &selector) != nil {
		return all // the schema refuses one that cannot be read
	}
	for key, value := range selector.MatchLabels {
		selector.MatchExpressions = append(selector.MatchExpressions, metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpIn, Values: []string{value}})
	}
	return slices.DeleteFunc(all, func(given parameters) bool {
		return slices.ContainsFunc(selector.MatchExpressions, func(wanted metav1.LabelSelectorRequirement) bool {
			value := flattened(given).Get(wanted.Key)
			holds := value != nil && (len(wanted.Values) == 0 || slices.Contains(wanted.Values, textOf(value)))
			return holds != (wanted.Operator == metav1.LabelSelectorOpIn || wanted.Operator == metav1.LabelSelectorOpExists)
		})
	})
}
