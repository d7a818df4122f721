package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/morphcheck/morphcheck/plan"
)

func TestWait(t *testing.T) {
	rollout, ready := plan.Wait{Rollout: true}, plan.Wait{Conditions: map[string]string{"Ready": "True"}}
	field := func(path, expression string) plan.Wait { return plan.Wait{Fields: map[string]string{path: expression}} }
	const apps = "apiVersion: apps/v1, metadata: {generation: 2}, "
	for _, test := range []struct {
		wait         plan.Wait
		object, want string
	}{
		{field("status.ips[0]", `^10\.`), `status: {ips: [10.0.0.1]}`, ""},
		{field("status.ips[1]", "*"), `status: {ips: [10.0.0.1]}`, "status.ips[1] is not set"},
		{field("status.ips", "*"), `status: {ips: [10.0.0.1]}`, ""},
		{field("status.up[*]", "true"), `status: {up: [true, false]}`, `status.up[*] does not match "true"`},
		{field("data.a", "^x"), `kind: Secret, data: {a: hunter}`, `data.a does not match "^x"`},
		{field("a", "("), `a: b`, "a: error parsing regexp: missing closing ): `(`"},
		{ready, `status: {}`, `there is no condition "Ready"`},
		{ready, `status: {conditions: [{type: Ready, status: "False", reason: NoDisk, message: hunter}]}`, `the condition "Ready" is not "True": "NoDisk"`},
		{ready, apps + `status: {conditions: [{type: Ready, status: "True", observedGeneration: 1}]}`, `the condition "Ready" is of an older generation`},
		{ready, apps + `status: {conditions: [{type: Ready, status: "True"}]}`, ""},
		{rollout, apps + `kind: Deployment, status: {}`, "the controller has not seen this generation"},
		{rollout, apps + `kind: Deployment, spec: {replicas: 2}, status: {observedGeneration: 2, replicas: 3, updatedReplicas: 2}`, "2 of 3 pods are updated"},
		{rollout, apps + `kind: Deployment, spec: {replicas: 1}, status: {observedGeneration: 2, updatedReplicas: 1}`, "0 of 1 pods are available"},
		{rollout, apps + `kind: Deployment, spec: {replicas: 1}, status: {observedGeneration: 2, updatedReplicas: 1, availableReplicas: 1}`, ""},
		{rollout, apps + `kind: Deployment, status: {observedGeneration: 2, conditions: [{type: Progressing, reason: ProgressDeadlineExceeded}]}`,
			"the rollout has exceeded its progress deadline"},
		{rollout, apps + `kind: StatefulSet, spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}},
  status: {observedGeneration: 2, updatedReplicas: 1, readyReplicas: 3}`, ""},
		{rollout, apps + `kind: DaemonSet, status: {observedGeneration: 2, desiredNumberScheduled: 2, updatedNumberScheduled: 1}`, "1 of 2 pods are updated"},
		{rollout, `kind: ConfigMap`, ""},
		{ready, apps + `status: {observedGeneration: "1", conditions: [{type: Ready, status: "True"}]}`, `the condition "Ready" is of an older generation`},
		{field("status.phase", "Up"), apps + `status: {observedGeneration: 1, phase: Up}`, "status.phase is of an older generation"},
		{ready, apps + `kind: Deployment, status: {observedGeneration: 1, conditions: [{type: Progressing, reason: ProgressDeadlineExceeded}]}`,
			`there is no condition "Ready"`},
		{ready, `apiVersion: batch/v1, kind: Job, status: {conditions: [{type: FailureTarget, status: "True", reason: Late}]}`, `the Job has failed: "Late"`},
		{ready, `apiVersion: v1, kind: Pod, status: {phase: Failed, containerStatuses: [{name: a, state: {terminated: {exitCode: 137, reason: OOMKilled}}}]}`,
			`the Pod has failed in the container "a": "OOMKilled"`},
		{field("status.phase", "Failed"), `apiVersion: v1, kind: Pod, status: {phase: Failed}`, ""},
	} {
		w := newWorld(t)
		w.live = w.parse("{" + test.object + "}")
		got, err := test.wait.Pending(w.object())
		if err != nil {
			got = err.Error()
		}
		assert.Equal(t, test.want, got, test.object)
	}
}
