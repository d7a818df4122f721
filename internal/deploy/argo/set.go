package argo

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/morphcheck/morphcheck/internal/deploy"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/render/chart"
	"github.com/morphcheck/morphcheck/internal/render/helm"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// mostApplications bounds what one set or generator makes, since a matrix multiplies.
const mostApplications = 2000

// set is one ApplicationSet that is being followed.
type set struct {
	*deploy.Step
	// expander is nil unless its templates are Go's.
	expander *chart.Expander
	// reads are the files that its generators have read.
	reads []string
}

// parameters are what a generator gives the template for one Application. Without
// Go templates they are flat, with dots in their keys.
type parameters = *tree.Value

func followSet(step *deploy.Step) {
	spec := step.Spec()
	s := &set{Step: step}
	if spec.Get("goTemplate").IsTrue() {
		s.expander = chart.NewExpander(step.Context(), template.FuncMap{"normalize": normalize, "slugify": slugify},
			slices.Contains(spec.Get("goTemplateOptions").Strings(), "missingkey=error"))
	}
	var made []render.Resource
	names, count := map[string]bool{}, 0
	for _, generator := range spec.Get("generators").Items() {
		all, _ := s.generate(generator, 0)
		if count += len(all); count > mostApplications {
			s.Refuse(generator, fmt.Sprintf("the set makes more than the limit of %d Applications", mostApplications))
			return
		}
		for _, given := range all {
			application := s.application(generator, given)
			if application == nil {
				return
			}
			name := application.Dig("metadata", "name")
			if names[name.Text()] && !render.HasStandIn(name.Text()) {
				s.Refuse(name, "the set makes more than one Application named "+name.Show())
				continue
			}
			names[name.Text()], made = true, append(made, render.Resource{Pos: spec.Get("template").Pos(), Value: application})
		}
	}
	for i := range made {
		made[i].Sources = s.reads
		made[i].IsPruned = !slices.Contains([]string{"create-only", "create-update"}, spec.Dig("syncPolicy", "applicationsSync").Text())
		made[i].GoesWithDeployer = true
	}
	step.Generate(made...)
}

// application fills in the template. It returns nil if that fails, which it has reported.
func (s *set) application(generator *tree.Value, given parameters) *tree.Value {
	spec := s.Spec()
	pattern := spec.Get("template")
	for _, field := range generator.Fields() {
		if own := field.Value.Get("template"); own.Kind() == tree.Object {
			pattern = mergePatch(pattern, withoutEmpty(own))
		}
	}
	filled := s.fill(pattern, given)
	if patch := spec.Get("templatePatch"); filled != nil && patch.Text() != "" && s.expander != nil {
		text := s.fill(patch, given)
		if text == nil {
			return nil
		}
		changes, errors := helm.ValuesIn(text, func(tree.Pos) tree.Pos { return patch.Pos() })
		if len(errors) > 0 {
			s.Refuse(patch, "the templatePatch gives no YAML: "+errors[0].Message)
			return nil
		} else if changes.Kind() == tree.Object {
			filled = mergePatch(filled, changes)
		}
	}
	if filled.Kind() != tree.Object {
		return nil
	}
	at := pattern.Pos()
	metadata := deploy.WithField(filled.Get("metadata"), tree.Field{Key: "namespace", Pos: at, Value: tree.NewString(s.ID.Namespace, at)})
	return deploy.ObjectAt(at, "apiVersion", group+"/v1alpha1", "kind", "Application", "metadata", metadata, "spec", filled.Get("spec"))
}

// withoutEmpty drops the fields that a generator's template has only since its schema requires them.
func withoutEmpty(value *tree.Value) *tree.Value {
	return value.Rewrite(func(part *tree.Value) *tree.Value {
		return part.MapFields(func(field tree.Field) *tree.Value {
			if field.Value.Kind() == tree.String && field.Value.Text() == "" || field.Value.IsNull() {
				return nil
			}
			return field.Value
		})
	})
}

var tag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{[^{}]*\}\}`) })

// fill puts parameters into each string and key of a value. It returns nil if that fails, which it has reported.
func (s *set) fill(value *tree.Value, given parameters) *tree.Value {
	hasFailed, data := false, sync.OnceValue(func() map[string]any { data, _ := given.ToGo().(map[string]any); return data })
	text := func(written *tree.Value) *tree.Value {
		if hasFailed || !strings.Contains(written.Text(), "{{") {
			return written
		}
		if s.expander == nil {
			return withParameters(written, given)
		}
		expanded, err := s.expander.Expand(written.Text(), data())
		if hasFailed = err != nil; hasFailed {
			s.Refuse(written, "the template fails: "+err.Error())
		}
		return tree.NewString(expanded, tree.Pos{}).Replacing(cmp.Or(onlyParameter(written.Text(), expanded, given), written))
	}
	filled := value.Rewrite(func(part *tree.Value) *tree.Value {
		if !slices.ContainsFunc(part.Fields(), func(field tree.Field) bool { return strings.Contains(field.Key, "{{") }) {
			return text(part)
		}
		object := part.WithFields(nil)
		for _, field := range part.Fields() {
			field.Key = text(tree.NewString(field.Key, field.Pos)).Text()
			object = deploy.WithField(object, field)
		}
		return object
	})
	if hasFailed {
		return nil
	}
	return filled
}

// withParameters replaces each {{key}} that is a parameter, and leaves any other as it is.
func withParameters(written *tree.Value, given parameters) *tree.Value {
	expanded := tag().ReplaceAllStringFunc(written.Text(), func(match string) string {
		if value := given.Get(strings.TrimSpace(match[2 : len(match)-2])); value != nil {
			return textOf(value)
		}
		return match
	})
	return tree.NewString(expanded, tree.Pos{}).Replacing(cmp.Or(onlyParameter(written.Text(), expanded, given), written))
}

// onlyParameter returns the parameter that is the whole of a string, where a mistake in it would be mended, or nil.
func onlyParameter(written, expanded string, given parameters) *tree.Value {
	if tag().FindString(written) != written {
		return nil
	}
	key := strings.TrimSpace(written[2 : len(written)-2])
	if value := cmp.Or(given.Get(key), given.Dig(strings.Split(strings.TrimPrefix(key, "."), ".")...)); value.Pos().Line > 0 && textOf(value) == expanded {
		return value
	}
	return nil
}

var notInName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^-a-z0-9.]`) })

// normalize makes a DNS name of a text.
func normalize(text string) string {
	const longestName = 253
	text = notInName().ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(text[:min(len(text), longestName)], "-.")
}

// slugify takes a text, after an optional length and whether to cut at a word.
func slugify(args ...any) string {
	longest, cutsAtWord, text := 50, true, ""
	for _, arg := range args {
		switch arg := arg.(type) {
		case int:
			longest = arg
		case bool:
			cutsAtWord = arg
		default:
			text = fmt.Sprint(arg)
		}
	}
	text = strings.Join(strings.FieldsFunc(normalize(text), func(r rune) bool { return r == '-' || r == '.' }), "-")
	if longest <= 0 || len(text) <= longest {
		return text
	}
	if word := strings.LastIndexByte(text[:longest+1], '-'); cutsAtWord && word > 0 {
		longest = word
	}
	return strings.TrimRight(text[:longest], "-")
}
