package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
)

// Wait says when an object is ready. All of its parts must hold.
type Wait struct {
	// Fields maps a path to a regular expression for its value, or to "*" for any value.
	Fields map[string]string
	// Conditions maps a type in status.conditions to its status.
	Conditions map[string]string
	// Rollout waits for the pods of a Deployment, StatefulSet or DaemonSet, and
	// for any other kind until a status.observedGeneration has caught up.
	Rollout bool
}

// Pending says what the object still lacks, and returns "" once it is ready. Status
// from an older generation of the object counts for nothing. It quotes no value of the
// object but a reason, since any other may be sensitive.
//
// A bad path or expression is an error for any object, nil included. So is a Job, a
// Pod or a rollout that has failed for good, unless that is what is waited for.
func (w Wait) Pending(live map[string]any) (string, error) {
	return w.pending(treeOfObject(live))
}

// Pending is [Wait.Pending] that also keeps the write's secret values out of a status's reason.
func (w *Write) Pending(wait Wait, live map[string]any) (string, error) {
	secret := w.secrets()
	pending, err := wait.Pending(live)
	if err != nil {
		err = errors.New(secret.redact(err.Error()))
	}
	return secret.redact(pending), err
}

func (w Wait) pending(object *tree.Value) (string, error) {
	current := withoutStaleStatus(object)
	var pending string
	for _, path := range slices.Sorted(maps.Keys(w.Fields)) {
		lack, err := fieldPending(object, current, path, w.Fields[path])
		if err != nil {
			return "", err
		}
		pending = cmp.Or(pending, lack)
	}
	for _, name := range slices.Sorted(maps.Keys(w.Conditions)) {
		pending = cmp.Or(pending, conditionPending(object, current, name, w.Conditions[name]))
	}
	if w.Rollout {
		lack, err := rolloutPending(object)
		if pending = cmp.Or(pending, lack); err != nil {
			return pending, err
		}
	}
	if pending == "" {
		return "", nil
	}
	if err := w.failureOf(current); err != nil {
		return "", err
	}
	return pending, nil
}

// withoutStaleStatus makes null each part of status that reports on an older generation.
func withoutStaleStatus(object *tree.Value) *tree.Value {
	status := object.Get("status")
	if status == nil {
		return object
	}
	return object.With("status", status.Rewrite(func(report *tree.Value) *tree.Value {
		if isStale(object, report) {
			return tree.NewNull(tree.Pos{})
		}
		return report
	}))
}

func isStale(object, report *tree.Value) bool {
	observed := report.Get("observedGeneration")
	if observed.Kind() != tree.Number && observed.Kind() != tree.String { // some controllers write it as a string
		return false
	}
	generation, err := strconv.ParseFloat(observed.Literal(), 64)
	return err == nil && generation < object.Dig("metadata", "generation").Float()
}

func fieldPending(object, current *tree.Value, path, expression string) (string, error) {
	parsed, err := fieldpath.Parse(path)
	if err != nil {
		return "", err
	}
	if expression == "*" {
		expression = ""
	}
	matcher, err := regexp.Compile(expression)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	values := parsed.Find(object)
	if len(values) == 0 || slices.ContainsFunc(values, (*tree.Value).IsNull) {
		return path + " is not set", nil
	}
	for _, value := range values {
		if !matcher.MatchString(value.Literal()) {
			return fmt.Sprintf("%s does not match %s", path, tree.Quote(expression)), nil
		}
	}
	if fresh := parsed.Find(current); len(fresh) < len(values) || slices.ContainsFunc(fresh, (*tree.Value).IsNull) {
		return path + " is of an older generation", nil
	}
	return "", nil
}

func conditionOf(object *tree.Value, name string) *tree.Value {
	for _, condition := range object.Dig("status", "conditions").Items() {
		if condition.Get("type").Text() == name {
			return condition
		}
	}
	return nil
}

func conditionPending(object, current *tree.Value, name, status string) string {
	switch condition := conditionOf(object, name); {
	case condition == nil:
		return "there is no condition " + tree.Quote(name)
	case condition.Get("status").Literal() != status:
		return fmt.Sprintf("the condition %s is not %s%s", tree.Quote(name), tree.Quote(status), reasonOf(condition))
	case conditionOf(current, name) == nil:
		return "the condition " + tree.Quote(name) + " is of an older generation"
	}
	return ""
}
