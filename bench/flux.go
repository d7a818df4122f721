package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// fluxLoop only renders what morphcheck renders and judges.
const fluxLoop = `set -euo pipefail; cd "$1"; for app in apps/*; do
  flux build kustomization "${app#apps/}" --path "$app" --kustomization-file "clusters/cluster0/${app#apps/}.yaml" --dry-run
done`

// In these, %[1]s is the name of a cluster or of an app.
const (
	fluxBootstrap = `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 1m, url: https://example.com/platform.git, ref: {branch: main}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 10m, prune: true, path: ./clusters/%[1]s, sourceRef: {kind: GitRepository, name: flux-system}}
`
	fluxKustomization = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: %[1]s
  namespace: flux-system
spec:
  interval: 10m
  prune: true
  path: ./apps/%[1]s
  targetNamespace: %[1]s
  sourceRef: {kind: GitRepository, name: flux-system}
  commonMetadata:
    labels: {app.kubernetes.io/name: %[1]s}
  postBuild:
    substitute: {DOMAIN: %[2]s.example.com}
`
	fluxAppRoot = `resources: [deployment.yaml, service.yaml, ingress.yaml, claim.yaml]
configMapGenerator:
  - name: settings
    literals: [APP=%[1]s]
`
	fluxDeployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: %[1]s
spec:
  replicas: 2
  selector:
    matchLabels: {app: %[1]s}
  template:
    metadata:
      labels: {app: %[1]s}
    spec:
      containers:
        - name: web
          image: example.com/%[1]s:1.4
          envFrom: [{configMapRef: {name: settings}}]
          env: [{name: URL, value: "https://%[1]s.${DOMAIN}"}]
          ports: [{name: http, containerPort: 8080}]
          readinessProbe: {httpGet: {path: /ready, port: http}}
          resources: {requests: {cpu: 100m, memory: 128Mi}}
          volumeMounts: [{name: data, mountPath: /data}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: %[1]s}}]
`
	fluxService = `apiVersion: v1
kind: Service
metadata:
  name: %[1]s
spec:
  selector: {app: %[1]s}
  ports: [{name: http, port: 80, targetPort: http}]
`
	fluxIngress = `apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: %[1]s
spec:
  rules:
    - host: %[1]s.${DOMAIN}
      http:
        paths: [{path: /, pathType: Prefix, backend: {service: {name: %[1]s, port: {name: http}}}}]
`
	fluxClaim = `apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: %[1]s
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
`
)

// fluxRepository writes apps/app0 and so on, and clusters/cluster0 and so on, each of which has a
// Kustomization for every app. It lacks Flux's own CRDs, which withFluxComponents adds.
func fluxRepository(folder string, apps, clusters int) error {
	var errs []error
	write := func(text string, path ...string) {
		errs = append(errs, writeFile(filepath.Join(folder, filepath.Join(path...)), []byte(text)))
	}
	for i := range apps {
		app := fmt.Sprint("app", i)
		for name, text := range map[string]string{"kustomization": fluxAppRoot, "deployment": fluxDeployment, "service": fluxService, "ingress": fluxIngress, "claim": fluxClaim} {
			write(fmt.Sprintf(text, app), "apps", app, name+".yaml")
		}
	}
	for i := range clusters {
		cluster := fmt.Sprint("cluster", i)
		write(fmt.Sprintf(fluxBootstrap, cluster), "clusters", cluster, "flux-system", "gotk-sync.yaml")
		for j := range apps {
			app := fmt.Sprint("app", j)
			write(fmt.Sprintf(fluxKustomization, app, cluster), "clusters", cluster, app+".yaml")
		}
	}
	return errors.Join(errs...)
}

// withFluxComponents gives each cluster of a repository the controllers and CRDs that a bootstrap commits.
func withFluxComponents(folder string) error {
	components, err := exec.Command("flux", "install", "--export").Output()
	if err != nil {
		return fmt.Errorf("flux install --export: %w; run this under scripts/with-tool flux=2.8.8", err)
	}
	systems, err := filepath.Glob(filepath.Join(folder, "clusters", "*", "flux-system"))
	for _, system := range systems {
		err = errors.Join(err, writeFile(filepath.Join(system, "gotk-components.yaml"), components))
	}
	return err
}

// commitAll makes a folder a git repository with one commit.
func commitAll(folder string) error {
	for _, step := range []string{"init --quiet", "add --all", "-c user.name=bench -c user.email=bench@example.com -c commit.gpgsign=false commit --quiet --message base"} {
		if output, err := exec.Command("git", append([]string{"-C", folder}, strings.Fields(step)...)...).CombinedOutput(); err != nil {
			return fmt.Errorf("git %s: %w: %s", step, err, output)
		}
	}
	return nil
}

// alternate runs some commands in turn, and returns the median cost of each. All must succeed.
func alternate(runs int, commands ...[]string) ([]cost, error) {
	all := make([][]cost, len(commands))
	for range runs {
		for i, command := range commands {
			taken, err := measure(0, command[0], command[1:]...)
			if err != nil {
				return nil, err
			}
			all[i] = append(all[i], taken)
		}
	}
	var medians []cost
	for _, costs := range all {
		medians = append(medians, median(costs))
	}
	return medians, nil
}

func printFlux(work string) error {
	const apps = 100
	morphcheck, err := install(work, "morphcheck", "./cmd/morphcheck")
	if err != nil {
		return err
	}
	usual, shared, large := filepath.Join(work, "flux"), filepath.Join(work, "flux-shared"), filepath.Join(work, "flux-large")
	if err := errors.Join(fluxRepository(usual, apps, 1), fluxRepository(shared, apps, 10), fluxRepository(large, 10*apps, 1)); err != nil {
		return err
	}
	for _, folder := range []string{usual, shared, large} {
		if err := errors.Join(withFluxComponents(folder), commitAll(folder)); err != nil {
			return err
		}
	}
	changed := strings.Replace(fmt.Sprintf(fluxDeployment, "app7"), ":1.4", ":1.5", 1)
	if err := os.WriteFile(filepath.Join(usual, "apps", "app7", "deployment.yaml"), []byte(changed), 0o600); err != nil {
		return err
	}
	check := func(args ...string) []string { return append([]string{morphcheck, "--fail-on-skipped"}, args...) }
	race, err := alternate(3, check(usual), []string{"bash", "-c", fluxLoop, "loop", usual})
	if err != nil {
		return err
	}
	costs, err := alternate(7, check(usual), check("--base-ref", "HEAD", usual), check(shared), check(large))
	if err != nil {
		return err
	}
	fmt.Printf("\n| Flux Kustomizations | morphcheck | A loop of flux build | Speed |\n|---|---|---|---|\n| %d | %s | %.3f s | %.1fx |\n",
		apps, race[0], race[1].wall.Seconds(), race[1].wall.Seconds()/race[0].wall.Seconds())
	fmt.Print("\n| The same repository | morphcheck | Time |\n|---|---|---|\n")
	for i, name := range []string{"As it is", "With `--base-ref`, and one app changed", "With ten clusters that share the apps", "With ten times the apps"} {
		fmt.Printf("| %s | %s | %.2fx |\n", name, costs[i], costs[i].wall.Seconds()/costs[0].wall.Seconds())
	}
	return nil
}
