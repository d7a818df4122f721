// Package engine runs the templates of a Helm chart, as Helm 4.2 does, on plain Go data.
//
// Helm's own module settles which subcharts take part and what each template sees. The
// templates are run here, since Helm parses them again for each render, cannot stop one, and
// does not say which line printed what. A [Job] and its [Output] are plain data, so that
// [Isolate] can move the work to a child process.
package engine

import (
	"context"
	"fmt"
	"sync"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
)

// Chart is a chart or a subchart. It must not change once it has run.
type Chart struct {
	// Number tells it from the other charts below one root.
	Number    int
	Metadata  *helmchart.Metadata
	Values    map[string]any
	Schema    []byte
	Templates []*Template
	Files     []*common.File
	Subcharts []*Chart

	compile  sync.Once
	compiled compiledSchema
}

// Job is one render.
type Job struct {
	Name, Namespace   string
	KubernetesVersion string
	APIVersions       []string
	// Values are the user's. Defaults, unless nil, replace those of the root chart.
	Values, Defaults      map[string]any
	IsUpgrade, SkipSchema bool
	// IsOffline is set if the real render sees no cluster either, so that its revision is 1.
	IsOffline bool
	// Draw is 0 or 1, and picks the stand-ins for what is random.
	Draw int
}

// Output is what a job gives. With a Failure, Files has what was rendered before it.
type Output struct {
	Files      []File
	Charts     []Enabled
	Violations []Violation
	Failure    *Failure
	// HasDrawn is set if another draw may give other files.
	HasDrawn bool
}

// Enabled is a chart that takes part in a render.
type Enabled struct {
	Number int
	// Path is Helm's name for it, such as "shop/charts/cache".
	Path string
}

// File is the output of one template.
type File struct {
	// Name is Helm's, such as "shop/templates/web.yaml".
	Name string
	Text []byte
	// Lines has an origin for each line of Text.
	Lines []Origin
}

// Place is a byte of a template. The zero Place is none.
type Place struct {
	_                struct{} `cbor:",toarray"`
	Template, Offset int32
}

// Origin says what printed the first word of a line.
type Origin struct {
	_ struct{} `cbor:",toarray"`
	// Outer is in the file that was rendered. Inner is the same, or in a template that it includes.
	Inner, Outer Place
	// IsText is set if Inner is text and no action, and IsFixed if no action adds to the line.
	IsText, IsFixed bool
}

// Cause is the sort of a Failure.
type Cause uint8

// The causes.
const (
	// Refused is for a template that fails with these values.
	Refused Cause = iota
	// Absent is for a template that misses a value.
	Absent
	// Broken is for a template that cannot be parsed, whatever the values.
	Broken
	// Overrun is for a render that passes a limit.
	Overrun
)

// Failure is why a render stopped. Its message may quote any value.
type Failure struct {
	Cause   Cause
	Message string
	// Places lead from the action that failed out to the file that was rendered.
	Places []Place
	// Text is the argument of tpl, if the failure is within that.
	Text string
	// AfterLookup is set if the file had asked the cluster for an object.
	AfterLookup bool
	// MissedAPI is the last custom API that the file had asked for in vain.
	MissedAPI string
}

// Run renders a chart. An error means that ctx has ended, or that no child process could be started.
func Run(ctx context.Context, chart *Chart, job Job) (*Output, error) {
	if pool := children.Load(); pool != nil {
		return pool.run(ctx, chart, job)
	}
	limited, cancel := context.WithTimeout(ctx, longestRender)
	defer cancel()
	done := make(chan *Output, 1)
	go func() { done <- render(limited, chart, job, false) }()
	select {
	case output := <-done:
		return output, ctx.Err()
	case <-limited.Done():
	}
	// The render stops at its next step, unless a single function is what takes so long.
	select {
	case output := <-done:
		return output, ctx.Err()
	case <-time.After(time.Second):
		return &Output{Failure: overrun(errTime)}, ctx.Err()
	}
}

func overrun(limit error) *Failure { return &Failure{Cause: Overrun, Message: limit.Error()} }

func render(ctx context.Context, chart *Chart, job Job, isChild bool) (output *Output) {
	output = &Output{}
	defer func() {
		if fault := recover(); fault != nil { // Helm's module panics on some odd charts
			output.Failure = &Failure{Message: fmt.Sprint("Helm cannot render the chart: ", fault)}
		}
	}()
	cluster, err := job.capabilities()
	var scopes []scope
	if err == nil {
		scopes, err = scopesOf(chart, job, cluster)
	}
	if err != nil {
		output.Failure = &Failure{Message: err.Error()}
		return output
	}
	for _, scope := range scopes {
		output.Charts = append(output.Charts, Enabled{scope.chart.Number, scope.path})
		if !job.SkipSchema {
			output.Violations = append(output.Violations, scope.violations()...)
		}
	}
	r := newRun(ctx, job, cluster, isChild)
	output.Files = r.renderAll(scopes)
	output.Failure, output.HasDrawn = r.failure, r.hasDrawn
	return output
}
