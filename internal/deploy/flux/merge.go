package flux

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/render/chart"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// merges are the files of an artifact that are merged from several. Such a file is printed
// anew under the name of the last one, so its positions must be led back to what people wrote.
type merges struct {
	workspace *workspace.Workspace
	// earlier has the paths of the other files that went into each, by its Origin.
	earlier map[string][]string
	written map[diag.Position]tree.Pos
}

func newMerges(held *workspace.Workspace) *merges {
	return &merges{workspace: held, earlier: map[string][]string{}, written: map[diag.Position]tree.Pos{}}
}

// merge merges two YAML files as Helm merges values. If one cannot be read it is the result, and fails where it is used.
func (m *merges) merge(earlier, later workspace.Copy) workspace.Copy {
	name := m.workspace.Name(later.Origin)
	first, firstErrors := chart.ParseValues(m.workspace.Name(earlier.Origin), earlier.Data)
	second, secondErrors := chart.ParseValues(name, later.Data)
	if firstErrors.HasErrors() {
		return earlier
	} else if secondErrors.HasErrors() {
		return later
	}
	merged := chart.Merge(render.Moved(first, m.place), second)
	later.Data, _ = yaml.Marshal(merged.ToGo()) // what was read as YAML prints, and reads again
	printed, _ := chart.ParseValues(name, later.Data)
	m.pair(printed, merged)
	m.earlier[later.Origin] = append(slices.Clone(m.earlier[earlier.Origin]), earlier.Origin)
	return later
}

// pair records where each part of a printed value is written.
func (m *merges) pair(printed, merged *tree.Value) {
	if merged == nil || printed.Len() != merged.Len() || printed.Kind() != merged.Kind() {
		return
	}
	m.written[printed.Pos().Position()] = merged.Pos()
	for i, item := range printed.Items() {
		m.pair(item, merged.Items()[i])
	}
	for _, field := range printed.Fields() {
		m.written[field.Pos.Position()] = merged.Locate(diag.Path{diag.Key(field.Key)}, true)
		m.pair(field.Value, merged.Get(field.Key))
	}
}

func (m *merges) place(printed tree.Pos) tree.Pos {
	if written := m.written[printed.Position()]; written.Line > 0 {
		return written
	}
	return printed
}

// withEarlier returns some paths and those of the files that are merged into them.
func (m *merges) withEarlier(paths []string) []string {
	all := slices.Clone(paths)
	for _, path := range paths {
		all = append(all, m.earlier[path]...)
	}
	return all
}

// traced returns a unit of the artifact with the positions and the files that people wrote. It accepts nil.
func (m *merges) traced(unit *render.Unit) *render.Unit {
	if m == nil || len(m.earlier) == 0 {
		return unit
	}
	traced := unit.Then(func(resources []render.Resource) []render.Resource {
		for i := range resources {
			resource := &resources[i]
			resource.Pos, resource.Sources = m.place(resource.Pos), m.withEarlier(resource.Sources)
			if resource.Value != nil {
				resource.Value = render.Moved(resource.Value, m.place)
			}
			resource.Found = slices.Clone(resource.Found)
			for j, found := range resource.Found {
				resource.Found[j].Position = m.place(render.PosOf(found.Position)).Position()
			}
			*resource = resource.WithLines(m.workspace.Lines())
		}
		return resources
	})
	traced.Reads = m.withEarlier(unit.Reads)
	return traced
}
