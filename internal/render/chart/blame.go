package chart

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/render/chart/engine"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

const (
	// mostTrials is the number of renders that one finding may cost.
	mostTrials = 24
	// keptTrials is the number of renders that a release keeps for its other findings.
	keptTrials = 32
)

// suspect is a value that a finding may come from.
type suspect struct {
	path diag.Path
	tree.Field
	isDefault bool
	// likeness is higher the more the value looks like what was rendered.
	likeness int
}

// inquiry looks for the value behind one finding, by changing values and rendering again.
type inquiry struct {
	*Object
	ctx context.Context
	// path leads to target, which is the last value of the object on the finding's path.
	path    diag.Path
	target  *tree.Value
	isOfKey bool
	trials  int
}

// Blame moves a finding about a field that the chart has rendered to the value behind it, if there
// is one in the repository. It reports false if the finding may hang on values that are not known.
func (o *Object) Blame(ctx context.Context, finding diag.Diagnostic) (_ diag.Diagnostic, keep bool) {
	if o.document == nil || len(finding.Path) == 0 || finding.Code == diag.CodeDuplicateKey || finding.Code == diag.CodeHelm {
		return finding, true
	}
	r := o.result
	target, steps := follow(o.in(o.document), finding.Path)
	isWhole := steps == len(finding.Path)
	q := inquiry{Object: o, ctx: ctx, path: finding.Path[:steps], target: target, isOfKey: isWhole && finding.Code == diag.CodeUnknownField}
	if isWhole && q.isSpeltOut() {
		return finding, true
	}
	culprit, isFound := q.findCulprit()
	if !isFound {
		return finding, !r.base.isDoubtful || finding.Path[0] == diag.Key("apiVersion") || finding.Path[0] == diag.Key("kind")
	}
	pos := culprit.Value.Pos()
	if q.isOfKey || !isPlaced(pos) {
		pos = culprit.Pos
	}
	if isPlaced(pos) {
		finding.Position = pos.Position()
	}
	mayChange := culprit.isDefault || r.values.doubted[culprit.Value] || !q.isOfKey && culprit.Value.Kind() == tree.Object
	return finding, !r.base.isDoubtful || !mayChange
}

// in returns the object as a document has it, or nil.
func (o *Object) in(d *document) *tree.Value {
	if value, _ := d.parse(); value != nil {
		if items := yamljson.Flatten(value, nil); o.item < len(items) {
			return items[o.item].Value
		}
	}
	return nil
}

// isSpeltOut reports whether the template itself has the key or the scalar.
func (q *inquiry) isSpeltOut() bool {
	if !q.isOfKey {
		return isScalar(q.target) && !q.target.IsNull() && q.document.isFixed(q.target)
	}
	key, _ := q.path[len(q.path)-1].Key()
	origin := q.document.origin(q.in(q.document).Locate(q.path, true).Line)
	t := q.result.chart.templates[origin.Inner.Template]
	if t == nil || !origin.IsText {
		return false
	}
	line, _, _ := strings.Cut(string(t.Text[origin.Inner.Offset:]), "\n")
	text, _, _ := strings.Cut(line, "{{")
	return strings.Contains(text, key)
}

func (q *inquiry) findCulprit() (suspect, bool) {
	alike, others := q.suspects()
	for _, s := range alike[:min(len(alike), mostTrials/2)] {
		if changed, isClear := q.try(s); changed && isClear {
			return s, true
		}
	}
	if q.isOfKey || !isScalar(q.target) {
		return suspect{}, false
	}
	return q.bisect(others)
}

// suspects returns the values that look like the target, the likeliest first, and the user's other scalars.
func (q *inquiry) suspects() (alike, others []suspect) {
	r := q.result
	for _, values := range [...]*tree.Value{r.values.Value, r.defaults} {
		isDefault := values != r.values.Value
		for path, part := range partsOf(values) {
			given, steps := follow(r.values.Value, path)
			if isDefault && (!isPlaced(part.Pos) || steps == len(path) || given.Kind() != tree.Object) || part.Value.IsUnknown() {
				continue
			}
			switch likeness := q.likeness(path, part); {
			case likeness > 0:
				alike = append(alike, suspect{slices.Clone(path), part, isDefault, likeness})
			case !isDefault && isScalar(part.Value) && part.Value.Kind() != tree.Bool: // a switch changes too much to tell
				others = append(others, suspect{path: slices.Clone(path), Field: part})
			}
		}
	}
	// The user's own values come before defaults, since those work for others.
	slices.SortStableFunc(alike, func(a, b suspect) int {
		if a.isDefault != b.isDefault {
			return map[bool]int{true: 1, false: -1}[a.isDefault]
		}
		return cmp.Compare(b.likeness, a.likeness)
	})
	return alike, others
}

func (q *inquiry) likeness(path diag.Path, part tree.Field) int {
	sharedSteps := 0
	for sharedSteps < min(len(path), len(q.path)) && path[len(path)-1-sharedSteps] == q.path[len(q.path)-1-sharedSteps] {
		sharedSteps++
	}
	const same = 1 << 20 // above the length of any piece
	value, text := part.Value, q.target.Literal()
	switch {
	case q.isOfKey:
		return sharedSteps
	case !isScalar(q.target):
		if (value.Len() > 0 || q.target.Len() == 0) && isWithin(value, q.target) {
			return 1 + sharedSteps
		}
	case !isScalar(value):
	case value.Literal() == text, value.Text() == "" && value.Kind() == tree.String && q.target.IsNull():
		return same + sharedSteps
	case value.Kind() != tree.Bool && !value.IsNull() && value.Literal() != "" && strings.Contains(text, value.Literal()):
		return min(len(value.Literal()), same-1)
	}
	return 0
}

// isWithin reports whether whole has all that part has. Defaults may have added more keys.
func isWithin(part, whole *tree.Value) bool {
	if part.Kind() != tree.Object || whole.Kind() != tree.Object {
		return whole != nil && tree.Equal(part, whole)
	}
	return !slices.ContainsFunc(part.Fields(), func(field tree.Field) bool { return !isWithin(field.Value, whole.Get(field.Key)) })
}

// bisect finds a suspect from which the target is computed.
func (q *inquiry) bisect(suspects []suspect) (suspect, bool) {
	if len(suspects) == 0 || q.trials >= mostTrials {
		return suspect{}, false
	}
	changed, isClear := q.try(suspects...)
	if isClear && !changed || len(suspects) == 1 {
		return suspects[0], changed && isClear
	}
	if culprit, isFound := q.bisect(suspects[:len(suspects)/2]); isFound {
		return culprit, true
	}
	return q.bisect(suspects[len(suspects)/2:])
}

// try renders with some values changed. It is not clear whether the target has changed if the object is gone.
func (q *inquiry) try(suspects ...suspect) (changed, isClear bool) {
	q.trials++
	files := q.result.trial(q.ctx, suspects, q.isOfKey)
	i := slices.IndexFunc(files, func(file engine.File) bool { return file.Name == q.Template })
	if i < 0 {
		return false, false
	}
	documents := split(&files[i])
	if q.document.index >= len(documents) {
		return false, false
	}
	object := q.in(documents[q.document.index])
	if object == nil {
		return false, false
	}
	now := at(object, q.path)
	if q.isOfKey {
		return now == nil, true
	}
	return now == nil || !tree.Equal(now, q.target), true
}

// trial returns the output with some values changed, or with their keys renamed.
func (r *Result) trial(ctx context.Context, suspects []suspect, renames bool) []engine.File {
	type change struct {
		paths   string
		renames bool
	}
	key, values := change{renames: renames}, r.values.Value
	for _, s := range suspects {
		key.paths += s.path.String() + "\n"
		values = r.changed(values, s, renames)
	}
	if files, isKept := r.trials.Load(key); isKept {
		return files.([]engine.File)
	}
	rendered, err := r.run(ctx, values, r.base.variant)
	if err != nil {
		return nil // the finding stays where it is
	}
	if r.keptTrials.Add(1) <= keptTrials {
		r.trials.Store(key, rendered.Files)
	}
	return rendered.Files
}

func (r *Result) changed(values *tree.Value, s suspect, renames bool) *tree.Value {
	// The user's list replaces a default one whole, so it must be copied before an item can change.
	isIndex := func(step diag.Step) bool { _, is := step.Index(); return is }
	inList := slices.IndexFunc(s.path, isIndex)
	if s.isDefault && inList >= 0 {
		values = replaced(values, s.path[:inList], at(r.defaults, s.path[:inList]))
	}
	if renames {
		var removal *tree.Value
		if inList < 0 && at(r.defaults, s.path) != nil {
			removal = tree.NewNull(tree.Pos{})
		}
		renamed := append(slices.Clone(s.path[:len(s.path)-1]), diag.Key(s.Key+"x"))
		return replaced(replaced(values, s.path, removal), renamed, s.Value)
	}
	return replaced(values, s.path, s.Value.Rewrite(func(part *tree.Value) *tree.Value {
		switch {
		case isScalar(part):
			return altered(part)
		case part == s.Value && part.Kind() == tree.Object && part.Len() == 0:
			return part.With("x", altered(nil))
		}
		return part
	}))
}
