package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/morphcheck/morphcheck/internal/server/conform"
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

// Pending says what the object still lacks, and returns "" once it is ready.
// A bad path or expression is an error for any object, nil included; so is a
// rollout that has failed for good.
func (w Wait) Pending(live map[string]any) (string, error) {
	object, _ := tree.FromGo(live)
	object = conform.Conceal(object)
	var pending string
	for _, path := range slices.Sorted(maps.Keys(w.Fields)) {
		lack, err := fieldPending(object, path, w.Fields[path])
		if err != nil {
			return "", err
		}
		pending = cmp.Or(pending, lack)
	}
	for _, name := range slices.Sorted(maps.Keys(w.Conditions)) {
		pending = cmp.Or(pending, conditionPending(object, name, w.Conditions[name]))
	}
	if !w.Rollout {
		return pending, nil
	}
	lack, err := rolloutPending(object)
	return cmp.Or(pending, lack), err
}

func fieldPending(object *tree.Value, path, expression string) (string, error) {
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
			return fmt.Sprintf("%s is %s, which does not match %s", path, value.Show(), tree.Quote(expression)), nil
		}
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

func conditionPending(object *tree.Value, name, status string) string {
	switch condition := conditionOf(object, name); {
	case condition == nil:
		return "there is no condition " + tree.Quote(name)
	case condition.Get("status").Literal() != status:
		lack := fmt.Sprintf("the condition %s is %s, not %s", tree.Quote(name), condition.Get("status").Show(), tree.Quote(status))
		if message := condition.Get("message"); message.Text() != "" && !message.IsSensitive() {
			lack += fmt.Sprintf(": %q", message.Text())
		}
		return lack
	case isStale(object, condition):
		return "the condition " + tree.Quote(name) + " is of an older generation"
	}
	return ""
}

func isStale(object, report *tree.Value) bool {
	observed := report.Get("observedGeneration")
	return observed != nil && observed.Float() < object.Dig("metadata", "generation").Float()
}

func rolloutPending(object *tree.Value) (string, error) {
	const unseen = "the controller has not seen this generation"
	spec, status, name := object.Get("spec"), object.Get("status"), object.Get("kind").Text()
	isWorkload := object.Get("apiVersion").Text() == "apps/v1" && (name == "Deployment" || name == "StatefulSet" || name == "DaemonSet")
	switch {
	case isStale(object, status), isWorkload && status.Get("observedGeneration") == nil:
		return unseen, nil
	case !isWorkload:
		return "", nil
	}
	lack := func(field string, wanted float64, state string) string {
		if count := status.Get(field).Float(); count < wanted {
			return fmt.Sprintf("%.0f of %.0f pods are %s", count, wanted, state)
		}
		return ""
	}
	wanted := spec.Get("replicas").Float()
	onDelete := spec.Dig("updateStrategy", "type").Text() == "OnDelete" // no pod is updated until it is deleted
	switch {
	case name == "DaemonSet" && onDelete:
		return lack("numberAvailable", status.Get("desiredNumberScheduled").Float(), "available"), nil
	case name == "DaemonSet":
		wanted = status.Get("desiredNumberScheduled").Float()
		return cmp.Or(lack("updatedNumberScheduled", wanted, "updated"), lack("numberAvailable", wanted, "available")), nil
	case name == "StatefulSet" && onDelete:
		return lack("readyReplicas", wanted, "ready"), nil
	case name == "StatefulSet":
		held := spec.Dig("updateStrategy", "rollingUpdate", "partition").Float()
		return cmp.Or(lack("updatedReplicas", wanted-held, "updated"), lack("readyReplicas", wanted, "ready")), nil
	case conditionOf(object, "Progressing").Get("reason").Text() == "ProgressDeadlineExceeded":
		return "", errors.New("the rollout has exceeded its progress deadline")
	}
	return cmp.Or(lack("updatedReplicas", max(wanted, status.Get("replicas").Float()), "updated"), lack("availableReplicas", wanted, "available")), nil
}
