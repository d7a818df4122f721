package kustomize

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A step is an entry, or one part of its body.
type step struct {
	use
	part int
}

// blame gives a build's error a place, which kustomize does not tell. It looks
// for the fewest steps with which the build fails in the same way.
func (r *root) blame(failure error) (diag.Diagnostic, step) {
	var steps []step
	for _, u := range r.uses {
		if r.omitted[u.entry] {
			continue
		}
		steps = append(steps, step{u, 0})
		for i := 1; u.body != nil && i < len(u.body.read().parts); i++ {
			steps = append(steps, step{u, i})
		}
	}
	cause := r.causeOf(failure)
	count := sort.Search(len(steps), func(count int) bool {
		_, err := r.run(r.firstSteps(steps[count:]))
		return err != nil && r.causeOf(err) == cause
	})
	found, culprit := fault(r.value.Pos(), cause), step{use: use{entry: &entry{}, by: r.kustomization}}
	if count > 0 {
		culprit = steps[count-1]
		found.Position = culprit.value.Pos().Position()
	}
	if culprit.body != nil && len(culprit.body.read().parts) > 0 {
		guilty := culprit.body.read().parts[culprit.part]
		found.Position = guilty.value.Locate(diag.Path{diag.Key("metadata"), diag.Key("name")}, false).Position()
		if i := slices.IndexFunc(guilty.warnings, func(d diag.Diagnostic) bool { return d.Code == diag.CodeDuplicateKey }); i >= 0 && culprit.role == resourceRole {
			return *fault(render.PosOf(guilty.warnings[i].Position), "this key is repeated, which kustomize refuses"), culprit
		}
	}
	if r.mayShowSecret(cause, culprit) {
		found.Message, found.Help = "kustomize fails here, with a message that may show a secret", "to see it, run: kustomize build "+r.name
	}
	return *found, culprit
}

// firstSteps returns the texts of a build that leaves out its last steps.
func (r *root) firstSteps(omitted []step) map[string][]byte {
	texts, kept := map[string][]byte{}, map[*entry]int{}
	for _, s := range slices.Backward(omitted) {
		kept[s.entry] = s.part
	}
	for _, k := range r.all {
		texts[k.file.path] = r.rewritten(k, func(e *entry) *tree.Value {
			switch count, isCut := kept[e]; {
			case !isCut:
			case count == 0:
				return nil
			case e.body.path == "":
				return e.withInline(e.body.read().firstParts(count))
			default:
				texts[e.body.path] = e.body.read().firstParts(count)
			}
			return e.value
		})
	}
	return texts
}

// wrappers are what kustomize puts around an error at each level that it has gone down.
var wrappers = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?s)(.*recursed (accumulation of|merging from) path '[^']*': )?(accumulating (resources|components): )*`)
})

// causeOf returns the gist of an error, which is the same from every root.
func (r *root) causeOf(err error) string {
	const shownLength = 300
	text := wrappers().ReplaceAllString(err.Error(), "")
	// A file that fails is tried as a folder too, and that second error says nothing.
	if first, found := strings.CutPrefix(text, "accumulation err='"); found {
		text, _, _ = strings.Cut(first, "': must build at directory")
	}
	if strings.HasPrefix(text, "accumulating resources from '") || strings.HasPrefix(text, "merging resources from '") {
		_, text, _ = strings.Cut(text, "': ")
	}
	if strings.Contains(err.Error(), "accumulateDirectory: ") { // a component's error is quoted
		text = strings.TrimRight(strings.ReplaceAll(text, `\`+`n`, "\n"), `"\`)
		text = strings.ReplaceAll(text, `\`, "")
	}
	if _, after, found := strings.Cut(text, "trouble configuring builtin "); found {
		text = after[strings.LastIndex(after, "`: ")+1:]
	}
	text = strings.ReplaceAll(text, r.folder+string(filepath.Separator), "")
	return tree.Shorten(strings.Join(strings.Fields(strings.TrimPrefix(text, ": ")), " "), shownLength)
}

// mayShowSecret reports whether a message may quote a Secret: kustomize prints
// whole patches, objects and values.
func (r *root) mayShowSecret(message string, culprit step) bool {
	const shortestSecret = 4
	if id, isRepeated := strings.CutPrefix(message, "may not add resource with an already registered id: "); isRepeated && !strings.Contains(id, " ") {
		return false
	}
	if culprit.key == "secretGenerator" || culprit.value.IsSensitive() || culprit.value.Dig("target", "kind").Text() == "Secret" || culprit.body != nil && source.LooksSecret(culprit.body.read().text) {
		return true
	}
	shows := false
	for _, u := range r.uses {
		if u.key == "secretGenerator" || u.role == pluginRole && u.body != nil && bytes.Contains(u.body.read().text, []byte("SecretGenerator")) {
			// Its values may come out in base64, through a replacement or a variable.
			shows = shows || culprit.role == settingRole || culprit.role == pluginRole || strings.Contains(message, "ata:") || strings.Contains(message, `ata":`)
		} else if u.body != nil {
			for _, t := range u.body.read().parts {
				source.Conceal(t.value).Rewrite(func(inner *tree.Value) *tree.Value {
					shows = shows || inner.IsSensitive() && len(inner.Text()) >= shortestSecret && strings.Contains(message, inner.Text()[:min(len(inner.Text()), 12)])
					return inner
				})
			}
		}
	}
	return shows
}
