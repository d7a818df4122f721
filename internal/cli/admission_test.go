package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const needsTeam = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: team}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}
  validations: [{expression: "object.metadata.?labels.team.hasValue()", message: needs a team}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: team}
spec: {policyName: team, validationActions: [Deny]}
`

func TestAMutatingPolicyRunsBeforeValidation(t *testing.T) {
	example, err := os.ReadFile("../../examples/mutation/policy.yaml")
	require.NoError(t, err)
	setting := func(value string) string { return strings.Replace(string(example), `"platform"`, value, 1) }
	for name, row := range map[string]struct {
		policy, args string
		code         int
		want         string
	}{
		"no mutation":        {"", "--admission .", exitInvalid, "needs a team"},
		"it satisfies":       {string(example), "--admission .", 0, "5 valid"},
		"from the base":      {string(example), "--admission map.yaml --base sets.yaml", 0, "1 valid"},
		"before 1.36":        {string(example), "--admission map.yaml -k 1.35", exitInvalid, "needs a team"},
		"its result is bad":  {setting(`"no label"`), "--admission map.yaml", exitInvalid, "metadata.labels.team"},
		"it needs the user":  {setting("request.userInfo.username"), "--admission map.yaml", 0, "a mutation is not applied"},
		"a dry run shows it": {string(example), "dry-run --admission map.yaml", 0, "metadata:\n  labels:\n    team: platform\n"},
		"without the flag":   {string(example), "dry-run map.yaml", 0, "metadata:\n  name: a\n"},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, map[string]string{"map.yaml": goodMap, "needs.yaml": needsTeam, "sets.yaml": row.policy})
			out := run("", strings.Fields(row.args)...)
			assert.Equal(t, row.code, out.code)
			assert.Contains(t, out.stdout, row.want)
		})
	}
}

func TestAFileEndsAtItsCELBudget(t *testing.T) {
	// By Kubernetes' measure this costs 810,000 for each ConfigMap, though it takes no time.
	costly := strings.Replace(needsTeam, "object.metadata.?labels.team.hasValue()", "object.data.a.contains(object.data.a)", 1)
	document := "apiVersion: v1\nkind: ConfigMap\nmetadata: {generateName: a}\ndata: {a: " + strings.Repeat("a", 9000) + "}\n---\n"
	inFolder(t, map[string]string{"policy.yaml": costly, "long.yaml": strings.Repeat(document, 100), "short.yaml": document})

	out := run("", "--admission", ".")
	assert.Equal(t, exitInvalid, out.code)
	assert.Contains(t, out.stdout, "limit of 50 million for a file")
	assert.Contains(t, out.stdout, "64 valid, 1 invalid", "61 of the long file, and the other files whole")
}
