package engine

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"text/template"
	"text/template/parse"
)

// Drawn is what an Expander prints for a word that is random, or comes from the time.
const Drawn = "morphcheckunknown"

// Expander runs Go templates that belong to no chart, in this process. They have Sprig and Helm's
// encoders, and all of them share the limits of one render. It is not safe for concurrent use.
type Expander struct {
	ctx   context.Context
	run   *run
	names map[string]any
}

// NewExpander returns an Expander whose templates may also call the extra functions.
func NewExpander(ctx context.Context, extra template.FuncMap, failOnMissingKey bool) *Expander {
	r := &run{texts: map[string]map[string]*parse.Tree{}, encrypted: map[string]string{}}
	functions, names := r.limitedFunctions(extra), maps.Clone(functionNames())
	for _, name := range [...]string{"include", "tpl", "lookup", "required", "getHostByName"} {
		delete(names, name)
	}
	for name := range extra {
		names[name] = givesAny
	}
	if r.set = template.New("").Funcs(functions); failOnMissingKey {
		r.set.Option("missingkey=error")
	}
	return &Expander{ctx, r, names}
}

var word = regexp.MustCompile(`[\w+/=$]+`)

// Expand returns the output of a template.
func (e *Expander) Expand(text string, data map[string]any) (string, error) {
	first, err := e.draw(0, text, data)
	if err != nil || !e.run.hasDrawn {
		return first, err
	}
	second, err := e.draw(1, text, data)
	others := word.FindAllString(second, -1)
	if len(others) != len(word.FindAllStringIndex(first, -1)) {
		return Drawn, err
	}
	return word.ReplaceAllStringFunc(first, func(own string) string {
		if others[0] != own {
			own = Drawn
		}
		others = others[1:]
		return own
	}), nil
}

func (e *Expander) draw(draw int, text string, data map[string]any) (string, error) {
	r := e.run
	ctx, cancel := context.WithTimeout(e.ctx, longestRender)
	defer cancel()
	r.ctx, r.job.Draw, r.hasDrawn, r.failure, r.depth = ctx, draw, false, nil, 0
	written, err := r.executeText(text, data, e.names)
	if err != nil {
		r.fail(err)
		return "", errors.Join(errors.New(r.failure.Message), e.ctx.Err())
	}
	return string(written.text), nil
}
