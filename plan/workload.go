package plan

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/morphcheck/morphcheck/internal/tree"
)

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
	case deadlineFailure(object) != nil:
		return "", deadlineFailure(object)
	}
	return cmp.Or(lack("updatedReplicas", max(wanted, status.Get("replicas").Float()), "updated"), lack("availableReplicas", wanted, "available")), nil
}

// failureOf says why a workload will never be ready, or returns nil.
func (w Wait) failureOf(object *tree.Value) error {
	switch object.Get("apiVersion").Text() + " " + object.Get("kind").Text() {
	case "apps/v1 Deployment":
		return deadlineFailure(object)
	case "batch/v1 Job":
		// FailureTarget comes first, and Failed only once the pods have ended.
		for _, name := range [...]string{"Failed", "FailureTarget"} {
			if condition := conditionOf(object, name); condition.Get("status").Text() == "True" && w.Conditions["Failed"] != "True" {
				return errors.New("the Job has failed" + reasonOf(condition))
			}
		}
	case "v1 Pod":
		if status := object.Get("status"); status.Get("phase").Text() == "Failed" {
			return errors.New("the Pod has failed" + cmp.Or(reasonOf(status), containerFailure(status)))
		}
	}
	return nil
}

func deadlineFailure(deployment *tree.Value) error {
	if condition := conditionOf(deployment, "Progressing"); condition.Get("reason").Text() == "ProgressDeadlineExceeded" {
		return errors.New("the rollout has exceeded its progress deadline")
	}
	return nil
}

func containerFailure(status *tree.Value) string {
	for _, list := range [...]string{"initContainerStatuses", "containerStatuses"} {
		for _, container := range status.Get(list).Items() {
			if end := container.Dig("state", "terminated"); end.Get("exitCode").Float() != 0 {
				return fmt.Sprintf(" in the container %s%s", container.Get("name").Show(), reasonOf(end))
			}
		}
	}
	return ""
}

// reasonOf returns the reason that a controller gave, to follow a sentence. Its message could quote any value.
func reasonOf(report *tree.Value) string {
	if reason := report.Get("reason").Text(); reason != "" {
		return ": " + tree.Quote(reason)
	}
	return ""
}
