package chart

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/render/chart/engine"
	"github.com/morphcheck/morphcheck/internal/render/chart/reads"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// stray is a key of the user's values that the chart does not know.
type stray struct {
	path diag.Path
	tree.Field
	// siblings are the keys that the chart knows beside it.
	siblings reads.Keys
}

// Unused warns of each key in the user's values that the chart neither declares nor reads.
func (r *Result) Unused(ctx context.Context) (found diag.List) {
	if r.base == nil {
		return nil
	}
	known := reads.Keys{r.chart.declaredKeys()}
	if r.release.Defaults != nil {
		known = append(known, reads.NewRoot())
		known[1].Declare(r.release.Defaults)
	}
	// Each step costs more than the one before, and most releases stop at the first.
	if len(straysIn(r.values.Value, nil, known, false)) == 0 {
		return nil
	}
	strays := straysIn(r.values.Value, nil, append(known, r.chart.readKeys(), r.keysReadByValues()), false)
	strays = slices.DeleteFunc(strays, func(s stray) bool {
		isRefused := slices.ContainsFunc(r.Found, func(found diag.Diagnostic) bool { return found.Position == s.Pos.Position() })
		return isRefused || r.isAnchor(s)
	})
	trials, suggestions := 0, suggest.Budget{}
	for _, s := range r.withoutEffect(ctx, strays, &trials) {
		warning := diag.Diagnostic{Severity: diag.Warning, Code: diag.CodeUnusedValue, Position: firstPlaced(s.Pos, s.Value.Pos(), r.fallback(r.chart.root)).Position(),
			Message: fmt.Sprintf("%s does not use %s", r.chart.root.title(), r.describe(s.path))}
		if suggestions.Spend() {
			r.advise(&warning, s)
		}
		found = append(found, warning)
	}
	return found
}

// straysIn returns the topmost keys that are not known. Where any key may be meant, only a typo of a default counts.
func straysIn(values *tree.Value, path diag.Path, known reads.Keys, isTakenWhole bool) (strays []stray) {
	if values.HasSensitiveKeys() {
		return nil
	}
	isTakenWhole = isTakenWhole || known.IsTakenWhole()
	defaults := known.DefaultKeys()
	for _, field := range values.Fields() {
		inner, below := append(slices.Clip(path), diag.Key(field.Key)), known.Below(field.Key)
		isFree := isTakenWhole || len(below) > 0 || len(defaults) == 0
		if !known.Has(field.Key) && (!isFree || isTypo(field.Key, values, defaults)) {
			strays = append(strays, stray{inner, field, known})
		} else if len(below) > 0 {
			strays = append(strays, straysIn(field.Value, inner, below, isTakenWhole)...)
		}
	}
	return strays
}

// isTypo reports whether a key is one letter from a default that is not set beside it.
// Short ones, like cpu and gpu, often are, so they must have the same letters.
func isTypo(key string, values *tree.Value, defaults []string) bool {
	const shortest = 5
	letters := func(name string) string { return string(slices.Sorted(slices.Values([]byte(name)))) }
	return slices.ContainsFunc(defaults, func(name string) bool {
		return values.Get(name) == nil && suggest.IsTypo(key, name) && (len(key) >= shortest || letters(key) == letters(name))
	})
}

// isAnchor reports whether a key holds a YAML anchor that the values use elsewhere. An alias has the places of its anchor.
func (r *Result) isAnchor(s stray) bool {
	var inner tree.Field
	for _, inner = range partsOf(s.Value) {
		break
	}
	for path, part := range partsOf(r.values.Value) {
		isElsewhere := len(path) < len(s.path) || !slices.Equal(path[:len(s.path)], s.path)
		if isElsewhere && inner.Value != nil && part.Pos == inner.Pos && part.Key == inner.Key && inner.Pos != s.Pos {
			return true
		}
	}
	return false
}

// withoutEffect returns the keys without which the chart renders the same.
func (r *Result) withoutEffect(ctx context.Context, strays []stray, trials *int) []stray {
	if *trials++; len(strays) == 0 || *trials > mostTrials {
		return nil
	}
	values := r.values.Value
	for _, s := range strays {
		values = replaced(values, s.path, nil)
	}
	rendered, err := r.run(ctx, values, r.base.variant)
	isSame := func(a, b engine.File) bool { return a.Name == b.Name && bytes.Equal(a.Text, b.Text) }
	switch {
	case err != nil:
		return nil
	case rendered.Failure == nil && slices.EqualFunc(rendered.Files, r.base.Files, isSame):
		return strays
	case len(strays) == 1:
		return nil
	}
	half := len(strays) / 2
	return slices.Concat(r.withoutEffect(ctx, strays[:half], trials), r.withoutEffect(ctx, strays[half:], trials))
}

// advise names the key that was probably meant, or the place where the chart has this one.
func (r *Result) advise(warning *diag.Diagnostic, s stray) {
	near := suggest.Closest(s.Key, s.siblings.Names())
	var best diag.Path
	bestScore := 0
	for path, part := range partsOf(r.defaults) {
		if part.Key == s.Key {
			if score := fitOf(s, path, part.Value); best == nil || score > bestScore {
				best, bestScore = slices.Clone(path), score
			}
		}
	}
	if best != nil && (near == "" || bestScore >= -1) {
		warning.Help = "the chart has " + best.String()
	} else {
		warning.Suggestion = near
	}
}

// fitOf scores a default of the same name: by the keys that they share, less the steps between the two places.
func fitOf(s stray, path diag.Path, preset *tree.Value) (score int) {
	for _, field := range s.Value.Fields() {
		if preset.Get(field.Key) != nil {
			score++
		}
	}
	for _, pair := range [...][2]diag.Path{{s.path, path}, {path, s.path}} {
		for _, step := range pair[0] {
			if !slices.Contains(pair[1], step) {
				score--
			}
		}
	}
	return score
}

// eachPart calls visit for each chart, once for each alias, with the key of its values and that of its parent's.
func (c *Chart) eachPart(root *reads.Key, visit func(p *part, own, parent *reads.Key)) {
	visits := 0
	var walk func(p *part, own, parent *reads.Key)
	walk = func(p *part, own, parent *reads.Key) {
		if visits++; visits > mostCharts { // aliases of aliases
			own.TakeWhole()
			return
		}
		visit(p, own, parent)
		for _, subchart := range p.subcharts {
			for _, key := range p.keysOf(subchart) {
				walk(subchart, own.Subchart(key), own)
			}
		}
	}
	walk(c.root, root, root)
}

func (c *Chart) findDeclaredKeys() *reads.Key {
	root := reads.NewRoot()
	c.eachPart(root, func(p *part, own, _ *reads.Key) {
		own.Declare(p.values)
		for _, dependency := range p.Metadata.Dependencies {
			for condition := range strings.SplitSeq(dependency.Condition, ",") {
				own.Name(strings.Split(strings.TrimSpace(condition), ".")...)
			}
			for _, tag := range dependency.Tags {
				root.Name("tags", tag)
				own.Name("tags", tag)
			}
			for _, imported := range dependency.ImportValues {
				p.declareImport(own, dependency.Name, imported)
			}
		}
	})
	return root
}

// declareImport declares the defaults that an entry of import-values brings from a subchart.
func (p *part) declareImport(own *reads.Key, name string, imported any) {
	child, parent := fmt.Sprint("exports.", imported), "."
	if fields, isMap := imported.(map[string]any); isMap {
		child, parent = fmt.Sprint(fields["child"]), fmt.Sprint(fields["parent"])
	}
	for _, subchart := range p.subcharts {
		if subchart.Metadata.Name == name {
			own.Name(strings.FieldsFunc(parent, func(char rune) bool { return char == '.' })...).Declare(subchart.defaults().Dig(strings.Split(child, ".")...))
		}
	}
}

func (c *Chart) findReadKeys() *reads.Key {
	root, all := reads.NewRoot(), reads.NewTemplates()
	for _, t := range c.templates[1:] {
		all.Parse(t.Number, t.Text)
	}
	c.eachPart(root, func(p *part, own, parent *reads.Key) {
		own.DeclareSchema(p.Schema)
		own.ReadStrings(p.values)
		for _, file := range p.Files {
			if !strings.EqualFold(path.Ext(file.Name), ".md") {
				own.ReadText(string(file.Data))
			}
		}
		for _, t := range p.Templates {
			if all.Read(t.Number, own); p.Metadata.Type == "library" {
				all.Read(t.Number, parent)
			}
		}
	})
	return root
}

// keysReadByValues returns what the user's own values may read, once a template passes them to tpl.
func (r *Result) keysReadByValues() *reads.Key {
	root := reads.NewRoot()
	r.chart.eachPart(root, func(_ *part, own, _ *reads.Key) {
		own.ReadStrings(r.values.Value)
		own.ReadStrings(r.release.Defaults)
	})
	return root
}
