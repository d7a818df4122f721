package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"

	"helm.sh/helm/v4/pkg/chart/common"
)

// run is the state of one render.
type run struct {
	ctx     context.Context
	job     Job
	cluster *capabilities
	isChild bool

	// set has all templates. Within a tpl that defines some, it is a copy that has those too.
	set       *template.Template
	templates map[int32]*Template
	texts     map[string]map[string]*parse.Tree // what tpl has parsed
	writer    *writer

	steps, spent, depth int
	draws               int
	encrypted           map[string]string
	hasDrawn, hasLooked bool
	failure             *Failure
}

func newRun(ctx context.Context, job Job, cluster *capabilities, isChild bool) *run {
	r := &run{ctx: ctx, job: job, cluster: cluster, isChild: isChild, templates: map[int32]*Template{}, texts: map[string]map[string]*parse.Tree{},
		encrypted: map[string]string{}}
	r.set = template.New("gotpl").Option("missingkey=zero").Funcs(r.functions())
	return r
}

// source is a template under the name that it has in one render.
type source struct {
	*Template
	name  string
	scope scope
}

// inHelmsOrder returns the templates from the deepest to the root's, whose definitions thus win.
func inHelmsOrder(scopes []scope) []source {
	var sources []source
	for _, scope := range scopes {
		isLibrary := strings.EqualFold(scope.chart.Metadata.Type, "library")
		for _, file := range scope.chart.Templates {
			if !isLibrary || isPartial(file.Name) {
				sources = append(sources, source{file, path.Join(scope.path, file.Name), scope})
			}
		}
	}
	slices.SortStableFunc(sources, func(a, b source) int {
		return cmp.Or(strings.Count(b.name, "/")-strings.Count(a.name, "/"), strings.Compare(b.name, a.name))
	})
	return slices.CompactFunc(sources, func(a, b source) bool { return a.name == b.name })
}

func isPartial(name string) bool { return strings.HasPrefix(path.Base(name), "_") }

// renderAll returns the files in the order of their names.
func (r *run) renderAll(scopes []scope) (files []File) {
	sources := inHelmsOrder(scopes)
	for _, source := range sources {
		r.templates[source.Number] = source.Template
		trees, err := source.parsed()
		if err != nil {
			r.fail(err)
			r.failure.Cause = Broken
			return nil
		}
		r.define(trees, source.Number, source.name)
		r.noteRevision(!strings.HasSuffix(source.name, "NOTES.txt") && bytes.Contains(source.Text, []byte(".Revision")))
	}
	for _, source := range sources {
		if isPartial(source.name) {
			continue
		}
		r.hasLooked, *r.cluster.APIVersions.missed() = false, ""
		source.scope.dot["Template"] = common.Values{"Name": source.name, "BasePath": path.Join(source.scope.path, "templates")}
		written, err := r.execute(r.set.Lookup(source.name), common.Values(source.scope.dot))
		if err != nil {
			r.failure.MissedAPI = *r.cluster.APIVersions.missed()
			break
		}
		files = append(files, File{source.name, bytes.ReplaceAll(written.text, []byte(noValue), nil), written.lines})
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	return files
}

// noteRevision counts the release's revision as drawn, since a template's reading of it cannot be seen.
func (r *run) noteRevision(isNamed bool) { r.hasDrawn = r.hasDrawn || isNamed && !r.job.IsOffline }

func (r *run) define(trees map[string]*parse.Tree, number int32, ownName string) {
	for name, tree := range trees {
		if name == parseName(number) {
			name = ownName
		}
		_, _ = r.set.AddParseTree(name, tree) // which has no errors
	}
}

// errStopped rises from where a failure was noted. Go would otherwise make each level's error hold the one below.
var errStopped = errors.New("stopped")

func (r *run) execute(called *template.Template, data any) (*writer, error) {
	outer, written := r.writer, &writer{run: r}
	r.writer = written
	r.depth++
	err := r.step()
	if err == nil {
		err = called.Execute(written, data)
	}
	r.depth--
	if r.writer = outer; outer != nil {
		outer.included = written
	}
	if err != nil {
		r.fail(err)
		return nil, errStopped
	}
	return written, nil
}

func (r *run) include(name string, data any) (string, error) {
	called := r.set.Lookup(name)
	if called == nil {
		return "", errors.New("no template is named " + strconv.Quote(name))
	}
	written, err := r.execute(called, data)
	if err != nil {
		return "", err
	}
	return string(written.text), nil
}

func (r *run) tpl(text string, data any) (string, error) {
	if !strings.Contains(text, "{{") {
		return withoutNoValue(text), nil
	}
	written, err := r.executeText(text, data, functionNames())
	if err != nil {
		if r.fail(err); len(r.failure.Places) == 0 && r.failure.Text == "" {
			r.failure.Text = text
		}
		return "", errStopped
	}
	r.writer.included = nil // the text has no place
	return withoutNoValue(string(written.text)), nil
}

func (r *run) executeText(text string, data any, functions map[string]any) (_ *writer, err error) {
	trees := r.texts[text]
	if trees == nil {
		if err := r.spend(parsedBytes * len(text)); err != nil {
			return nil, err
		}
		if trees, err = parseMarked(0, text, functions); err != nil {
			return nil, err
		}
		r.texts[text] = trees
		r.noteRevision(strings.Contains(text, ".Revision"))
	}
	if len(trees) > 1 {
		defer func(outer *template.Template) { r.set = outer }(r.set)
		if r.set, err = r.set.Clone(); err != nil {
			return nil, err
		}
		r.define(trees, 0, "tpl")
	}
	called := r.set.New("tpl")
	called.Tree = trees[parseName(0)]
	return r.execute(called, data)
}

// stop notes that a limit is passed at a place.
func (r *run) stop(limit error, at Place) error {
	r.fail(limit)
	r.addPlace(at)
	return errStopped
}

// goError takes apart an error of Go's templates: the template, line, column, action and cause.
var goError = regexp.MustCompile(`(?s)^template: #(\d+):(\d+)(?::(\d+))?: (?:executing ".*?" at <(.*?)>: )?(?:error calling \w+: )?(.*)`)

// fail notes the first error as the cause, and the place of each that rises from it.
func (r *run) fail(err error) {
	parts := goError.FindStringSubmatch(err.Error())
	if r.failure == nil {
		r.failure = &Failure{Message: err.Error(), AfterLookup: r.hasLooked}
		var own refusal
		var limit limitError
		switch {
		case errors.As(err, &limit):
			r.failure.Cause, r.failure.Message = Overrun, limit.Error()
		case errors.As(err, &own):
			r.failure.Cause, r.failure.Message = own.cause, own.message
		case parts != nil && parts[4] != "":
			r.failure.Message = "at <" + parts[4] + ">: " + parts[5]
			if strings.HasPrefix(parts[5], "nil pointer evaluating") {
				r.failure.Cause = Absent
			}
		case parts != nil:
			r.failure.Message = startedAt.ReplaceAllString(parts[5], "started at line $1")
		}
	}
	if parts != nil {
		number, _ := strconv.ParseInt(parts[1], 10, 32)
		line, _ := strconv.Atoi(parts[2])
		column, _ := strconv.Atoi(parts[3])
		if file := r.templates[int32(number)]; file != nil {
			r.addPlace(Place{Template: file.Number, Offset: int32(offsetOfLine(file.Text, line) + column)})
		}
	}
}

var startedAt = regexp.MustCompile(`started at #\d+:(\d+)`)

func (r *run) addPlace(at Place) {
	if at.Template != 0 && !slices.Contains(r.failure.Places, at) {
		r.failure.Places = append(r.failure.Places, at)
	}
}

func offsetOfLine(text []byte, number int) (offset int) {
	for line := range bytes.Lines(text) {
		if number--; number <= 0 {
			break
		}
		offset += len(line)
	}
	return offset
}
