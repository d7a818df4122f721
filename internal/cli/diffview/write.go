package diffview

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/report"
	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// shownLength is the number of characters of a value that the text shows.
const shownLength = 200

type action struct {
	name, sign string
	colour     report.Colour
}

func actionOf(hasOld, hasNew bool) action {
	switch {
	case !hasOld:
		return action{"added", "+", report.Green}
	case !hasNew:
		return action{"removed", "-", report.Red}
	}
	return action{"changed", "~", report.Yellow}
}

func summary(differences []Difference, unchanged int) map[string]int {
	counts := map[string]int{"added": 0, "removed": 0, "changed": 0, "unchanged": unchanged}
	for _, d := range differences {
		counts[d.action().name]++
	}
	return counts
}

func isHidden(change diff.Change) bool { return change.Old.IsSensitive() || change.New.IsSensitive() }

func asJSON(v *tree.Value) json.RawMessage {
	if v == nil {
		return nil
	}
	return report.Compact(v.WithUnknownsAs(tree.NewString("(unknown)", tree.Pos{})).ToExactGo())
}

// WriteText writes the differences for people, and nothing if there are none.
func WriteText(out io.Writer, differences []Difference, unchanged int, style report.Options) {
	for _, d := range differences {
		fmt.Fprintln(out, style.Paint(d.action().colour, d.action().sign+" "+report.Printable(d.heading())))
		for _, change := range d.Changes {
			act := actionOf(change.Old != nil, change.New != nil)
			fmt.Fprintf(out, "    %s %s\n", style.Paint(act.colour, act.sign), report.Printable(change.Path.String()+": "+valuesText(change, act)))
		}
		fmt.Fprintln(out)
	}
	if len(differences) > 0 {
		fmt.Fprintln(out, totals(differences, unchanged))
	}
}

func (d Difference) action() action { return actionOf(d.Old != nil, d.New != nil) }

func (d Difference) heading() string {
	resource := cmp.Or(d.New, d.Old)
	place := fmt.Sprintf("%s:%d", resource.File, resource.Line)
	if resource.Root != "" {
		place += ", built in " + resource.Root
	}
	if resource.Deployer != "" {
		place += ", by the " + resource.Deployer
	}
	if resource.Cluster != "" {
		place += ", in the cluster " + resource.Cluster
	}
	return fmt.Sprintf("%s %s (%s)", resource.Kind, strings.TrimPrefix(resource.Namespace+"/"+resource.Name, "/"), place)
}

func totals(differences []Difference, unchanged int) string {
	counts := summary(differences, unchanged)
	return fmt.Sprintf("%d changed, %d added, %d removed, %d unchanged", counts["changed"], counts["added"], counts["removed"], unchanged)
}

func valuesText(change diff.Change, act action) string {
	if isHidden(change) {
		return "(hidden value " + act.name + ")"
	}
	before, after := valueTexts(change)
	if change.Old == nil || change.New == nil {
		return before + after
	}
	return before + " -> " + after
}

func valueTexts(change diff.Change) (string, string) {
	before, after := []rune(string(asJSON(change.Old))), []rune(string(asJSON(change.New)))
	// Long values are shown from a little before the place where they part.
	common, cut := 0, ""
	for common < min(len(before), len(after)) && before[common] == after[common] {
		common++
	}
	if from := common - shownLength/4; common > shownLength/2 {
		before, after, cut = before[from:], after[from:], "..."
	}
	return cut + tree.Shorten(string(before), shownLength), cut + tree.Shorten(string(after), shownLength)
}

type jsonPlace struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Root     string `json:"root,omitempty"`
	Cluster  string `json:"cluster,omitempty"`
	Deployer string `json:"deployer,omitempty"`
}

type jsonChange struct {
	Path   string          `json:"path"`
	Change string          `json:"change"`
	Old    json.RawMessage `json:"old,omitempty"`
	New    json.RawMessage `json:"new,omitempty"`
	Hidden bool            `json:"hidden,omitempty"`
}

type jsonResource struct {
	APIVersion string       `json:"apiVersion"`
	Kind       string       `json:"kind"`
	Namespace  string       `json:"namespace"`
	Name       string       `json:"name"`
	Change     string       `json:"change"`
	Old        *jsonPlace   `json:"old,omitempty"`
	New        *jsonPlace   `json:"new,omitempty"`
	Fields     []jsonChange `json:"fields"`
}

func placeOf(resource *check.Result) *jsonPlace {
	if resource == nil {
		return nil
	}
	return &jsonPlace{resource.File, resource.Line, resource.Root, resource.Cluster, resource.Deployer}
}

// WriteJSON writes the differences as one object.
func WriteJSON(out io.Writer, differences []Difference, unchanged int) {
	resources := make([]jsonResource, len(differences))
	for i, d := range differences {
		fields := make([]jsonChange, len(d.Changes))
		for j, change := range d.Changes {
			fields[j] = jsonChange{Path: change.Path.String(), Change: actionOf(change.Old != nil, change.New != nil).name, Hidden: isHidden(change)}
			if !fields[j].Hidden {
				fields[j].Old, fields[j].New = asJSON(change.Old), asJSON(change.New)
			}
		}
		r := cmp.Or(d.New, d.Old)
		resources[i] = jsonResource{r.APIVersion, r.Kind, r.Namespace, r.Name, d.action().name, placeOf(d.Old), placeOf(d.New), fields}
	}
	fmt.Fprintf(out, "%s\n", report.Compact(map[string]any{"resources": resources, "summary": summary(differences, unchanged)}))
}
