package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

const clusterWorkloads = 10_000

const workload = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web-NUMBER, namespace: shop, labels: {team: shop}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: web
          image: example.com/web:TAG
          ports: [{containerPort: 8080}]
          resources: {limits: {memory: 128Mi}}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
`

const admissionObjects = `apiVersion: v1
kind: Namespace
metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: restricted}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: house-rules}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}]
  variables: [{name: containers, expression: object.spec.template.spec.containers}]
  validations:
    - expression: "'team' in object.metadata.labels"
    - expression: variables.containers.all(c, c.image.startsWith('example.com/'))
    - expression: variables.containers.all(c, has(c.resources.limits))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: house-rules}
spec: {policyName: house-rules, validationActions: [Deny]}
`

// printCluster shows what --base and --admission add to a run.
func printCluster(work string) error {
	morphcheck, err := install(work, "morphcheck", "./cmd/morphcheck")
	if err != nil {
		return err
	}
	base, input := filepath.Join(work, "cluster-base"), filepath.Join(work, "cluster-input")
	for tag, folder := range []string{base, input} {
		documents := make([]string, clusterWorkloads)
		for i := range documents {
			documents[i] = strings.NewReplacer("NUMBER", fmt.Sprint(i), "TAG", fmt.Sprint(tag)).Replace(workload)
		}
		if err := writeWorkload(folder, append(documents, admissionObjects), clusterWorkloads+1); err != nil {
			return err
		}
	}
	jobs := []struct {
		name  string
		flags []string
		costs []cost
	}{{name: "None"}, {name: "`--base`", flags: []string{"--base", base}}, {name: "`--admission`", flags: []string{"--admission"}}}
	for range 3 {
		for i, job := range jobs {
			spent, err := measure(0, morphcheck, append(job.flags, input)...)
			if err != nil {
				return err
			}
			jobs[i].costs = append(job.costs, spent)
		}
	}
	fmt.Printf("\n| Flag | %d Deployments | Time |\n|---|---|---|\n", clusterWorkloads)
	for _, job := range jobs {
		spent := median(job.costs)
		fmt.Printf("| %s | %s | %.1fx |\n", job.name, spent, spent.wall.Seconds()/median(jobs[0].costs).wall.Seconds())
	}
	return nil
}
