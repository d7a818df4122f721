// Package celcheck compiles the CEL expressions that built-in kinds hold: those of
// admission policies, of webhooks' match conditions and of device selectors.
//
// It runs none of them. As in the server, a new expression may use only the functions
// of the release before, so that the cluster can be rolled back, while one that the
// stored object has already may use any.
package celcheck

import (
	"slices"
	"strings"

	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/celeval"
	"github.com/morphcheck/morphcheck/internal/server/features"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// Check reports each expression of a conforming resource that the server would refuse.
// The stored object is nil for a create.
func Check(c *findings.Collector, resource, stored *tree.Value, kind *kinds.Kind, gates features.Gates) {
	const admissionGroup, resourceGroup = "admissionregistration.k8s.io", "resource.k8s.io"
	if !kind.Builtin || kind.Group != admissionGroup && kind.Group != resourceGroup {
		return
	}
	root := site{review: &review{collector: c, stored: stored, minor: kind.Minor, gates: gates}, value: gates.Drop(resource, kind)}
	switch kind.Kind {
	case "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration":
		root.each("webhooks", checkWebhook)
	case "ValidatingAdmissionPolicy", "MutatingAdmissionPolicy":
		root.each("spec", checkPolicy)
	case "DeviceClass":
		root.each("spec", checkSelectors)
	case "ResourceClaim":
		root.each("spec", checkClaim)
	case "ResourceClaimTemplate":
		root.each("spec.spec", checkClaim)
	}
}

// review is the state of the check of one resource.
type review struct {
	collector *findings.Collector
	stored    *tree.Value
	minor     int
	gates     features.Gates
}

// site is a value of the resource, with its place.
type site struct {
	*review
	value *tree.Value
	path  diag.Path
}

// each visits the values under keys with dots between them, through any list on the way.
func (s site) each(keys string, visit func(site)) {
	below := func(step diag.Step, value *tree.Value) site {
		return site{s.review, value, append(slices.Clip(s.path), step)}
	}
	switch key, rest, _ := strings.Cut(keys, "."); {
	case s.value.Kind() == tree.List:
		for i, item := range s.value.Items() {
			below(diag.Index(i), item).each(keys, visit)
		}
	case keys == "":
		visit(s)
	case s.value.Get(key) != nil:
		below(diag.Key(key), s.value.Get(key)).each(rest, visit)
	}
}

// compile reports the problem, if any, that a compiler has with the expression at the site.
// Package rules reports a blank one.
func (s site) compile(problemWith func(text string, env environment.Type) string) {
	text := s.value.Text()
	if strings.TrimSpace(text) == "" {
		return
	}
	env := environment.NewExpressions
	if holdsText(s.stored, text) {
		env = environment.StoredExpressions
	}
	problem := problemWith(text, env)
	if problem == "" {
		return
	}
	if s.value.IsSensitive() {
		problem = "compilation failed"
	}
	s.collector.Errorf(diag.CodeCEL, "%s", tree.Shorten(celeval.FirstLine(problem), celeval.ShownLength)).Below(s.path...)
}

func holdsText(v *tree.Value, text string) bool {
	return v.Text() == text || slices.ContainsFunc(v.Items(), func(item *tree.Value) bool { return holdsText(item, text) }) ||
		slices.ContainsFunc(v.Fields(), func(field tree.Field) bool { return holdsText(field.Value, text) })
}
