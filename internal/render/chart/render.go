package chart

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/render/chart/engine"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Release is what a deployer gives Helm.
type Release struct {
	// Name and Namespace are strings, or unknown. If nil they are "release-name" and "default".
	Name, Namespace *tree.Value
	// Values come in rising priority.
	Values []Layer
	// Defaults, unless nil, take the place of the chart's values.yaml.
	Defaults *tree.Value

	// KubernetesVersion is like "1.34" or "v1.34.3".
	KubernetesVersion string
	// APIVersions has entries like "policy/v1" and "policy/v1/PodDisruptionBudget". Nil means those of helm template.
	// Otherwise a custom API is added if the chart asks for it, and fails without it.
	APIVersions []string

	Action                             Action
	IsUpgrade, SkipSchema, IncludeCRDs bool
	// Fallback is where a finding stands if its cause is in a chart that is pulled or packed.
	Fallback tree.Pos
}

// Action is what a deployer asks of Helm.
type Action uint8

// The actions.
const (
	// Install is helm install or helm upgrade, which apply on the server's side.
	Install Action = iota
	InstallClientSide
	// Template is helm template, whose output the deployer applies itself.
	Template
)

// Result is a rendered release. It is safe for concurrent use.
type Result struct {
	// Objects has those of crds/ first. There are none if the chart does not render, or its values break a schema.
	Objects []*Object
	// Found is what Helm refuses of the release as a whole.
	Found diag.List
	// Skipped says why the release, or a part of it, was not rendered.
	Skipped string

	chart    *Chart
	release  Release
	values   *values
	defaults *tree.Value
	// base is the render that Objects come from, and nil if there is none.
	base *rendering
	// secretLines are the lines of values that may hold a secret, with no column.
	secretLines func() map[diag.Position]bool
	// trials has the renders that Blame has made, by what they changed.
	trials     sync.Map
	keptTrials atomic.Int32
}

// Object is one object of a release, with no namespace filled in.
type Object struct {
	Value *tree.Value
	// Found is what reading it has found, and what Helm refuses of it.
	Found diag.List
	// Template is Helm's name for its file, such as "shop/templates/web.yaml".
	Template string
	// Name is for display, since that of Value may be unknown: "migrate-(unknown)".
	Name string
	// A test is a hook too.
	IsHook, IsTest, IsCRD bool

	result *Result
	// document is nil for an object of crds/. Item counts within a List.
	document *document
	item     int
}

// rendering is one run of the templates.
type rendering struct {
	variant
	*engine.Output
	// isDoubtful is set if an unknown value was left to its default.
	isDoubtful bool
	documents  []*document
	// unreadable is set, with Failure, if a template's output is no YAML.
	unreadable *diag.Diagnostic
}

// Render renders a release. An error means that ctx has ended, or that the child process has failed.
func (c *Chart) Render(ctx context.Context, release Release) (*Result, error) {
	r := &Result{chart: c, release: release}
	r.secretLines = sync.OnceValue(r.findSecretLines)
	r.values, r.Found = mergeLayers(release.Values)
	switch {
	case c.root == nil:
		r.Found = slices.Clone(c.found)
	case len(c.missing) > 0:
		r.Skipped = "its dependency " + tree.Quote(c.missing[0].Name) + " is not pulled; run morphcheck pull"
	default:
		if r.defaults = c.root.defaults(); release.Defaults != nil {
			r.defaults = c.root.over(release.Defaults)
		}
		if r.Found = append(r.Found, r.refusalsOfChart()...); len(r.Found) == 0 {
			if err := r.render(ctx); err != nil {
				return nil, err
			}
		}
	}
	for i := range r.Found {
		if r.Found[i].Position.File == "" {
			r.Found[i].Position = r.fallback(c.root).Position()
		}
	}
	return r, nil
}

// fallback is where a finding stands that has no line of its own. The chart may be nil.
func (r *Result) fallback(p *part) tree.Pos {
	if p == nil {
		return r.release.Fallback
	}
	return firstPlaced(r.release.Fallback, p.metadata.Pos(), p.origin)
}

func (r *Result) render(ctx context.Context) error {
	first, second, err := r.drawWithCustomAPIs(ctx)
	if err != nil {
		return err
	}
	if first.Failure != nil && first.Failure.AfterLookup && r.release.IsUpgrade {
		r.release.IsUpgrade = false // an upgrade may demand what the install has stored, such as a password
		return r.render(ctx)
	}
	r.Found = r.violations(first, second)
	if r.values.HasUnknown() && (first.Failure != nil || second.Failure != nil) && !r.alwaysFails(first, second) {
		if first, second, err = r.drawTwice(ctx, variant{omitsUnknowns: true}); err != nil {
			return err
		}
	}
	if first.Failure != nil {
		if len(r.Found) == 0 {
			return r.reportFailure(ctx, first)
		}
		return nil
	}
	if r.base = first; len(r.Found) > 0 {
		return nil
	}
	if second.Failure != nil {
		second = first
	}
	secretsAltered := first
	if r.values.IsSensitive() {
		if secretsAltered, err = r.run(ctx, r.values.Value, variant{omitsUnknowns: first.omitsUnknowns, altersSecrets: true}); err != nil {
			return err
		}
		r.read(secretsAltered)
	}
	if r.release.IncludeCRDs {
		r.addCRDs()
	}
	r.addObjects(second, secretsAltered)
	r.refuseInstall()
	return nil
}

// mostAssumedAPIs bounds the renders of a chart that demands one custom API after another.
const mostAssumedAPIs = 8

// drawWithCustomAPIs takes the cluster to have each custom API that the chart fails without, since its CRD may come from elsewhere.
func (r *Result) drawWithCustomAPIs(ctx context.Context) (first, second *rendering, err error) {
	for range mostAssumedAPIs {
		first, second, err = r.drawTwice(ctx, variant{})
		if err != nil || first.Failure == nil || first.Failure.MissedAPI == "" || first.Failure.Cause >= engine.Broken || r.release.APIVersions == nil {
			break
		}
		r.release.APIVersions = append(slices.Clip(r.release.APIVersions), first.Failure.MissedAPI)
	}
	return first, second, err
}

// drawTwice renders with both draws. The second is the first if they cannot differ.
func (r *Result) drawTwice(ctx context.Context, v variant) (first, second *rendering, err error) {
	if first, err = r.run(ctx, r.values.Value, v); err != nil {
		return nil, nil, err
	}
	r.read(first)
	mayDiffer := first.HasDrawn || r.values.HasUnknown() || r.release.Name.IsUnknown() || r.release.Namespace.IsUnknown()
	if !mayDiffer || first.Failure != nil && (first.Failure.Cause >= engine.Broken || !r.values.HasUnknown()) {
		return first, first, nil
	}
	v.draw = 1
	if second, err = r.run(ctx, r.values.Value, v); err != nil {
		return nil, nil, err
	}
	r.readBeside(second, first)
	return first, second, nil
}

// run renders the release with other values.
func (r *Result) run(ctx context.Context, values *tree.Value, v variant) (*rendering, error) {
	plain := converter{variant: v, integers: r.values.integers}
	job := engine.Job{
		Name: v.name(r.release.Name, "release-name"), Namespace: v.name(r.release.Namespace, "default"),
		KubernetesVersion: r.release.KubernetesVersion, APIVersions: r.release.APIVersions,
		Values: plain.object(values, r.defaults), IsUpgrade: r.release.IsUpgrade, IsOffline: r.release.Action == Template,
		SkipSchema: r.release.SkipSchema || r.base != nil, Draw: v.draw,
	}
	if r.release.Defaults != nil {
		job.Defaults = plain.object(r.release.Defaults, nil)
	}
	output, err := engine.Run(ctx, r.chart.root.Chart, job)
	return &rendering{variant: v, Output: output, isDoubtful: r.values.isOpen || plain.hasOmitted}, err
}

// addObjects makes objects of the base's documents, given the other draw and a render with other secrets.
func (r *Result) addObjects(other, secretsAltered *rendering) {
	var uncertain []string
	others, altereds := r.base.counterparts(other), r.base.counterparts(secretsAltered)
	for _, d := range r.base.documents {
		if others[d] == nil {
			uncertain = append(uncertain, d.file.Name)
			continue
		}
		value := d.value
		if r.values.IsSensitive() {
			value = r.concealed(d, altereds[d])
		}
		if others[d].value != d.value {
			value = common(value, others[d].value)
		}
		r.addDocument(d, value, others[d].value)
	}
	paired := other.counterparts(r.base)
	for _, d := range other.documents {
		if paired[d] == nil {
			uncertain = append(uncertain, d.file.Name)
		}
	}
	for _, d := range slices.Concat(r.base.documents, other.documents) {
		d.value = nil // the objects have placed copies
	}
	if slices.Sort(uncertain); len(uncertain) > 0 {
		r.Skipped = fmt.Sprintf("whether %s gives an object hangs on a value that is not known", strings.Join(slices.Compact(uncertain), ", "))
	}
}
