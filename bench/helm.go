package main

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	helmReleases = 70
	// helmCharts is how many charts the releases share. Public repositories use about one for every two releases.
	helmCharts = 35
	// mostComponents is the number of subcharts of the largest chart.
	mostComponents = 8
	chartsURL      = "https://charts.example.com"

	// helmLoop only renders what morphcheck renders and judges.
	helmLoop = `set -euo pipefail; cd "$1"; for values in values/*/*.yaml; do
  helm template "$(basename "$values" .yaml)" "mirror/$(basename "${values%/*}")-1.0.0.tgz" --values "$values"
done`

	helmSource = `apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: charts, namespace: apps}
spec: {interval: 1h, url: "` + chartsURL + `"}
`
	// helmRelease takes its name, that of its chart, and its values.
	helmRelease = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: %s, namespace: apps}
spec:
  interval: 10m
  chart:
    spec: {chart: %s, version: 1.0.0, sourceRef: {kind: HelmRepository, name: charts}}
  values: %s
`
	// componentValues takes the name of a subchart and that of the release.
	componentValues = `%[1]s: {replicaCount: 2, image: {tag: "1.4"}, resources: {requests: {cpu: 100m, memory: 128Mi}}, autoscaling: {enabled: true},
    ingress: {enabled: true, hosts: [{host: %[1]s.%[2]s.example.com, paths: [{path: /, pathType: Prefix}]}]}}`
)

func runIn(folder, program string, args ...string) error {
	command := exec.Command(program, args...)
	command.Dir = folder
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", command, err, output)
	}
	return nil
}

// publishCharts fills the Helm repository in mirror/. Each chart has one or more subcharts, as helm create writes them.
func publishCharts(folder string) error {
	var errs []error
	for i := range helmCharts {
		name := fmt.Sprint("chart", i)
		source := filepath.Join(folder, "charts", name)
		errs = append(errs, writeFile(filepath.Join(source, "Chart.yaml"), fmt.Appendf(nil, "apiVersion: v2\nname: %s\nversion: 1.0.0\n", name)),
			writeFile(filepath.Join(source, "charts", ".keep"), nil))
		for _, component := range componentsOf(i) {
			errs = append(errs, runIn(source, "helm", "create", filepath.Join("charts", component)))
		}
		if err := errors.Join(append(errs, runIn(folder, "helm", "package", "--destination", "mirror", source))...); err != nil {
			return fmt.Errorf("%w; run this under scripts/with-tool kubernetes-helm=4.2 flux=2.8.8", err)
		}
	}
	return runIn(folder, "helm", "repo", "index", "mirror")
}

func componentsOf(chart int) (names []string) {
	for i := range chart%mostComponents + 1 {
		names = append(names, fmt.Sprint("part", i))
	}
	return names
}

// writeReleases writes a Flux repository into repository/, and the same values into values/CHART/RELEASE.yaml.
func writeReleases(folder string) error {
	cluster := filepath.Join(folder, "repository", "clusters", "home")
	errs := []error{writeFile(filepath.Join(cluster, "flux-system", "gotk-sync.yaml"), fmt.Appendf(nil, fluxBootstrap, "home")),
		writeFile(filepath.Join(cluster, "charts.yaml"), []byte(helmSource))}
	for i := range helmReleases {
		name, chart := fmt.Sprint("app", i), fmt.Sprint("chart", i%helmCharts)
		var parts []string
		for _, component := range componentsOf(i % helmCharts) {
			parts = append(parts, fmt.Sprintf(componentValues, component, name))
		}
		values := "{" + strings.Join(parts, ",\n    ") + "}"
		errs = append(errs, writeFile(filepath.Join(folder, "values", chart, name+".yaml"), []byte(values)),
			writeFile(filepath.Join(cluster, name+".yaml"), fmt.Appendf(nil, helmRelease, name, chart, values)))
	}
	return errors.Join(errs...)
}

func printHelm(work string) error {
	morphcheck, err := install(work, "morphcheck", "./cmd/morphcheck")
	if err != nil {
		return err
	}
	folder := filepath.Join(work, "helm")
	repository, cache := filepath.Join(folder, "repository"), filepath.Join(folder, "cache")
	if err := errors.Join(publishCharts(folder), writeReleases(folder), withFluxComponents(repository), commitAll(repository)); err != nil {
		return err
	}
	if err := runIn(folder, morphcheck, "pull", "--cache", cache, "--mirror", chartsURL+"=mirror", "--catalog", "mirror", repository); err != nil {
		return err
	}
	costs, err := alternate(3, []string{morphcheck, "--cache", cache, "--fail-on-skipped", repository}, []string{"bash", "-c", helmLoop, "loop", folder})
	if err != nil {
		return err
	}
	fmt.Printf("\n| Pulled releases | morphcheck | A loop of helm template | Speed |\n|---|---|---|---|\n| %d | %s | %.3f s | %.1fx |\n",
		helmReleases, costs[0], costs[1].wall.Seconds(), costs[1].wall.Seconds()/costs[0].wall.Seconds())
	return nil
}
