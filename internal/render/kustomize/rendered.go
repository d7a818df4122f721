package kustomize

import (
	"bytes"
	"path/filepath"
	"strconv"

	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// renderedEntry lists resources that no file holds, such as a chart's, as if one did.
func renderedEntry(k *kustomization, name string, written *tree.Value, resources func() []render.Resource) *entry {
	name = "." + name + ".yaml"
	path := filepath.Join(k.folder, name)
	return &entry{role: resourceRole, key: "resources", value: tree.NewString(name, written.Pos()),
		body: madeUpFile(path, k.file.name, func() *content { return contentOf(resources(), markOf(path, 0)) })}
}

func contentOf(resources []render.Resource, mark string) *content {
	var text bytes.Buffer
	var objects, passed []render.Resource
	unknowns := 0
	for _, resource := range resources {
		if resource.Value.Get("kind").Text() == "" || resource.Value.Dig("metadata", "name") == nil || resource.Value.Get("items") != nil {
			passed = append(passed, resource) // kustomize would refuse it, or take it apart
			continue
		}
		resource.Value = resource.Value.Rewrite(func(part *tree.Value) *tree.Value {
			if !part.IsUnknown() {
				return part
			}
			unknowns++ // or two unknown names would be one
			return tree.NewString(render.StandIn+strconv.Itoa(unknowns), tree.Pos{}).Replacing(part)
		})
		objects = append(objects, resource)
		text.WriteString("---\n")
		text.Write(asJSON(resource.Value))
		text.WriteByte('\n')
	}
	c := parse("", text.Bytes(), mark, nil)
	if c.passed = passed; len(c.parts) != len(objects) {
		return &content{passed: resources}
	}
	for i, t := range c.parts {
		t.value, t.rendered = objects[i].Value, &objects[i]
	}
	return c
}

// listCharts makes an entry of each chart of a kustomization.
func (p *Project) listCharts(k *kustomization) {
	for _, old := range k.value.Get("helmChartInflationGenerator").Items() {
		k.entries = append(k.entries, &entry{role: settingRole, value: old, needs: notBuilt("helmChartInflationGenerator, which helmCharts replaces")})
	}
	for i, chart := range k.value.Get("helmCharts").Items() {
		unit := p.options.Chart(k.folder, chart, k.value.Get("helmGlobals"))
		e := renderedEntry(k, "chart-"+strconv.Itoa(i), chart, unit.Resources)
		e.chart, k.entries = unit, append(k.entries, e)
	}
}
