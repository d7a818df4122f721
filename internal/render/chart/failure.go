package chart

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/render/chart/engine"
	"github.com/morphcheck/morphcheck/internal/tree"
)

const (
	longestMessage = 400
	mostViolations = 100
)

// violations returns where the values break a schema in both draws, whatever is unknown.
func (r *Result) violations(first, second *rendering) (found diag.List) {
	for _, violation := range first.Violations {
		p := r.chart.parts[violation.Chart]
		if violation.Fault == engine.InSchema {
			pos := firstPlaced(startOf(p.pathOf(schemaFile)), r.fallback(p))
			found = append(found, failure(pos, fmt.Sprintf("the %s of %s is not valid: %s", schemaFile, p.title(), oneLine(violation.Message))))
			continue
		}
		inBoth := first == second || slices.ContainsFunc(second.Violations, func(other engine.Violation) bool {
			return other.Message == violation.Message && slices.Equal(other.Path, violation.Path)
		})
		path := r.pathOf(violation.Path)
		if !inBoth || r.mayBeMet(violation, path, first.isDoubtful) {
			continue
		}
		finding := failure(firstPlaced(r.locate(path, violation.Fault == engine.InKey), r.fallback(p)),
			fmt.Sprintf("%s %s, by the %s of %s", r.describe(path), oneLine(violation.Message), schemaFile, p.title()))
		finding.Suggestion = violation.Suggestion
		if found = append(found, finding); len(found) == mostViolations {
			break
		}
	}
	return found
}

// mayBeMet reports whether what is unknown could mend a violation.
func (r *Result) mayBeMet(violation engine.Violation, path diag.Path, isDoubtful bool) bool {
	given, steps := follow(r.values.Value, path)
	if steps < len(path) {
		return isDoubtful || given.IsUnknown() || r.values.HasUnknown() && slices.Contains(path, diag.Key("global"))
	}
	switch violation.Fault {
	case engine.InKey:
		return false
	case engine.InParts:
		isMissingKey := strings.HasPrefix(violation.Message, engine.LacksKey)
		return isDoubtful && given.Kind() == tree.Object || r.values.doubted[given] || given.HasUnknown() && !isMissingKey
	}
	return given.IsUnknown() || r.values.doubted[given]
}

// pathOf tells indexes from keys.
func (r *Result) pathOf(steps []string) (path diag.Path) {
	for _, step := range steps {
		isList := at(r.values.Value, path).Kind() == tree.List || at(r.values.Value, path) == nil && at(r.defaults, path).Kind() == tree.List
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && isList {
			path = append(path, diag.Index(i))
		} else {
			path = append(path, diag.Key(step))
		}
	}
	return path
}

// locate returns where a value is written, or else the nearest map that the user has written above it.
func (r *Result) locate(path diag.Path, ofKey bool) tree.Pos {
	paths := []diag.Path{path}
	if i := slices.Index(path, diag.Key("global")); i > 0 { // a subchart's globals come from above
		paths = []diag.Path{path[i:], path}
	}
	for _, values := range [...]*tree.Value{r.values.Value, r.defaults} {
		for _, path := range paths {
			if pos := values.Locate(path, ofKey); at(values, path) != nil && isPlaced(pos) {
				return pos
			}
		}
	}
	if _, steps := follow(r.values.Value, path); steps > 0 {
		return r.values.Locate(path[:steps], true)
	}
	return tree.Pos{}
}

// describe names a value for a message, without the keys that are secret.
func (r *Result) describe(path diag.Path) string {
	for n := range path {
		if at(r.values.Value, path[:n]).HasSensitiveKeys() {
			return "a hidden key in " + r.describe(path[:n])
		}
	}
	if len(path) == 0 {
		return "the map of values"
	}
	return "the value " + path.String()
}

// alwaysFails reports whether a failure cannot hang on an unknown value. A stand-in is never empty, so it is not what is missed.
func (r *Result) alwaysFails(first, second *rendering) bool {
	a, b := first.Failure, second.Failure
	if a == nil || b == nil {
		return false
	}
	return a.Cause >= engine.Broken ||
		a.Cause == engine.Absent && !first.isDoubtful && a.Message == b.Message && slices.Equal(a.Places, b.Places) && !r.mayBranchOnUnknown()
}

// deciding matches an action whose result may choose a branch.
var deciding = regexp.MustCompile(`(?s)\{\{-?\s*(?:(?:else\s+)?(?:if|with|range)\s|\$\w*\s*:?=).*?\}\}`)

// mayBranchOnUnknown reports whether such an action names the key of an unknown value. Two stand-ins do not try every branch.
func (r *Result) mayBranchOnUnknown() bool {
	var actions []byte
	for _, t := range r.chart.templates[1:] {
		actions = append(actions, bytes.Join(deciding.FindAll(t.Text, -1), nil)...)
	}
	for _, part := range partsOf(r.values.Value) {
		isUnknown := part.Value.IsUnknown() || part.Value.Kind() == tree.List && part.Value.HasUnknown()
		if isUnknown && part.Key != "" && bytes.Contains(actions, []byte(part.Key)) {
			return true
		}
	}
	return false
}

// reportFailure says why the templates do not render: as an error, unless the cause may be something that is not known offline.
func (r *Result) reportFailure(ctx context.Context, rendered *rendering) error {
	if r.values.IsSensitive() && rendered.Failure.Cause < engine.Broken && rendered.Failure.Text == "" {
		other, err := r.run(ctx, r.values.Value, variant{omitsUnknowns: rendered.omitsUnknowns, altersSecrets: true})
		if err != nil {
			return err
		}
		if showsSecret(rendered, other) {
			rendered.Failure.Message = "the template fails, with a message that may show a sensitive value"
		}
	}
	found := r.explain(rendered)
	switch cause := rendered.Failure; {
	case cause.Cause >= engine.Broken:
		r.Found = append(r.Found, found)
	case rendered.isDoubtful || rendered.omitsUnknowns:
		r.Skipped = "it does not render without the values that are not known: " + found.Message
	case cause.AfterLookup:
		r.Skipped = "it does not render without what it looks up in the cluster: " + found.Message
	default:
		if fallback := r.release.Fallback; isPlaced(fallback) && found.Position == fallback.Position() {
			trials := 0
			found.Position = firstPlaced(r.keyThatFails(ctx, rendered, nil, r.values.Fields(), &trials), fallback).Position()
		}
		r.Found = append(r.Found, found)
	}
	return nil
}

// keyThatFails returns the innermost key, among some of a map in the user's values, without which the chart renders.
func (r *Result) keyThatFails(ctx context.Context, failed *rendering, path diag.Path, fields []tree.Field, trials *int) tree.Pos {
	if *trials++; len(fields) == 0 || *trials > mostTrials {
		return tree.Pos{}
	}
	values := r.values.Value
	for _, field := range fields {
		values = replaced(values, append(slices.Clip(path), diag.Key(field.Key)), nil)
	}
	rendered, err := r.run(ctx, values, variant{})
	if err != nil {
		return tree.Pos{}
	}
	if r.read(rendered); rendered.Failure != nil && slices.Equal(rendered.Failure.Places, failed.Failure.Places) {
		return tree.Pos{}
	}
	if len(fields) == 1 {
		// A map may be needed, though a key in it is wrong.
		inner := r.keyThatFails(ctx, failed, append(slices.Clip(path), diag.Key(fields[0].Key)), fields[0].Value.Fields(), trials)
		if rendered.Failure == nil {
			return firstPlaced(inner, fields[0].Pos)
		}
		return inner
	}
	half := len(fields) / 2
	if pos := r.keyThatFails(ctx, failed, path, fields[:half], trials); isPlaced(pos) {
		return pos
	}
	return r.keyThatFails(ctx, failed, path, fields[half:], trials)
}

// explain places a failure at the value that it is about, or else at the innermost template that is in the repository.
func (r *Result) explain(rendered *rendering) diag.Diagnostic {
	if rendered.unreadable != nil {
		return *rendered.unreadable
	}
	cause := rendered.Failure
	message, pos := r.withoutValues(cause)
	var names []string
	for _, place := range cause.Places {
		t, at := r.chart.templates[place.Template], r.chart.posOf(place)
		if pos = firstPlaced(pos, at); at != pos {
			names = append(names, fmt.Sprintf("%s/%s:%d", t.part.Metadata.Name, t.Name, at.Line))
		}
	}
	if message = oneLine(message); len(names) > 0 {
		message += " (rendering " + names[len(names)-1] + ")"
	}
	owner := r.chart.root
	if len(cause.Places) > 0 {
		owner = r.chart.templates[cause.Places[0].Template].part
	}
	return failure(firstPlaced(pos, r.fallback(owner)), message)
}

func oneLine(message string) string {
	return tree.Shorten(strings.Join(strings.Fields(strings.ToValidUTF8(message, "")), " "), longestMessage)
}
