package lsp

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"github.com/morphcheck/morphcheck/internal/lsp/assist"
	"github.com/morphcheck/morphcheck/internal/render/chart"
	"github.com/morphcheck/morphcheck/internal/render/helm"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// chartAt returns the chart whose values a file has at a line, counted from 1, or nil.
// The line may be half typed or empty, so it is also tried as none, and as a whole field.
func (c *checker) chartAt(ctx context.Context, file string, line int, texts unsaved) *chart.Chart {
	lines := bytes.Split(texts[file], []byte("\n"))
	if line < 1 || line > len(lines) {
		return nil
	}
	written := lines[line-1]
	texts = maps.Clone(texts)
	for _, lines[line-1] = range [...][]byte{written, nil, slices.Concat(written[:yamljson.Indent(written)], []byte("typed: 0"))} {
		texts[file] = bytes.Join(lines, []byte("\n"))
		if found := c.chartOf(ctx, file, line, texts); found != nil && found.Name() != "" {
			return innermost(found, file)
		}
	}
	return nil
}

// innermost returns the subchart whose folder holds a file, or else the chart itself.
func innermost(outer *chart.Chart, file string) *chart.Chart {
	for _, subchart := range outer.Subcharts() {
		if subchart.Folder() != "" && source.IsWithin(file, realPath(subchart.Folder())) {
			return innermost(subchart, file)
		}
	}
	return outer
}

// chartOf takes the release that is written nearest above a line in the same document, or else one that reads the file.
func (c *checker) chartOf(ctx context.Context, file string, line int, texts unsaved) *chart.Chart {
	first, last := documentAround(texts[file], line)
	names := newCollector()
	isInDocument := func(pos tree.Pos) bool {
		return pos.File != nil && first <= int(pos.Line) && int(pos.Line) <= last && names.pathOf(*pos.File) == file
	}
	releases := c.releases(ctx, file, texts)
	written := slices.DeleteFunc(slices.Clone(releases), func(release helm.Installed) bool { return !isInDocument(release.Fallback) })
	for i, release := range slices.Backward(written) {
		if int(release.Fallback.Line) <= line || i == 0 {
			return release.Chart()
		}
	}
	for _, release := range releases {
		isPatched := slices.ContainsFunc(release.About.Fields(), func(field tree.Field) bool { return holds(field.Value, isInDocument) })
		hasValues := slices.ContainsFunc(release.Values, func(layer chart.Layer) bool { return holds(layer.Value, isInDocument) })
		if isPatched || hasValues || slices.Contains(release.Reads, file) {
			return release.Chart()
		}
	}
	return nil
}

// holds reports whether any part of a value is written at a wanted place.
func holds(value *tree.Value, isWanted func(tree.Pos) bool) bool {
	return value != nil && (isWanted(value.Pos()) ||
		slices.ContainsFunc(value.Fields(), func(field tree.Field) bool { return isWanted(field.Pos) || holds(field.Value, isWanted) }))
}

// documentAround returns the first and the last line of the YAML document that has a line.
func documentAround(text []byte, line int) (first, last int) {
	first, last = 1, bytes.Count(text, []byte("\n"))+1
	for document := range yamljson.Split("", text) {
		if start := int(document.Start.Line); start > line {
			return first, start - 1
		} else if start > first {
			first = start
		}
	}
	return first, last
}

func filesOf(of *chart.Chart) assist.ChartFiles {
	files := assist.ChartFiles{Subcharts: map[string]assist.ChartFiles{}}
	files.Values, _ = of.File("values.yaml")
	files.Schema, _ = of.File("values.schema.json")
	for key, subchart := range of.Subcharts() {
		files.Subcharts[key] = filesOf(subchart)
	}
	return files
}
