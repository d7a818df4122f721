package cli

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/testkit/testfiles"
	"github.com/morphcheck/morphcheck/internal/testkit/testremote"
)

// ledgerDeployment takes its number of replicas.
const ledgerDeployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: ledger, namespace: shop}
spec:
  replicas: %s
  selector: {matchLabels: {app: ledger}}
  template:
    metadata: {labels: {app: ledger}}
    spec: {containers: [{name: ledger, image: ledger}]}
`

// publishLedger puts one application on servers of each kind. It returns the
// flags that make them stand in for the hosts of example.com.
func publishLedger(t *testing.T) (flags []string) {
	testremote.NewUser(t)
	index, host := t.TempDir(), t.TempDir()
	chart := map[string]string{"values.yaml": "copies: 1\n", "templates/main.yaml": fmt.Sprintf(ledgerDeployment, "{{ .Values.copies }}")}
	testremote.Publish(t, index, "ledger", "1.0.0", testremote.Chart(t, "ledger", "1.0.0", chart))
	registry := testremote.Serve(t, testremote.Registry())
	testremote.Push(t, testremote.Remote(t, registry+"/charts/ledger"), "1.0.0", testremote.ChartLayer, testremote.Chart(t, "ledger", "1.0.0", chart))
	chart["templates/main.yaml"] = strings.ReplaceAll(chart["templates/main.yaml"], "app: ledger", "name: ledger")
	testremote.Publish(t, index, "ledger", "2.0.0", testremote.Chart(t, "ledger", "2.0.0", chart))

	files := map[string]string{
		"plain/ledger.yaml":          fmt.Sprintf(ledgerDeployment, "-2"),
		"plain/kustomization.yaml":   "resources: [ledger.yaml]\n",
		"chained/kustomization.yaml": "resources: [https://charts.example.com/ledger.yaml]\n",
		"umbrella/Chart.yaml":        "apiVersion: v2\nname: umbrella\nversion: 1.0.0\ndependencies: [{name: ledger, version: 1.x, repository: 'oci://registry.example.com/charts'}]\n",
		"ledger/Chart.yaml":          "apiVersion: v2\nname: ledger\nversion: 1.0.0\n",
	}
	for name, text := range chart {
		files["ledger/"+name] = text
	}
	testfiles.Write(t, map[string]string{filepath.Join(index, "ledger.yaml"): files["plain/ledger.yaml"]})
	testremote.Push(t, testremote.Remote(t, registry+"/manifests"), "latest", testremote.FluxLayer, testremote.Archive(t, files))
	testremote.Commit(t, filepath.Join(host, "team/vendor.git"), files)
	testremote.Git(t, filepath.Join(host, "team/vendor.git"), "tag", "v1.0.0")
	return []string{"--catalog", t.TempDir(), "--mirror", "oci://registry.example.com=" + registry,
		"--mirror", "https://charts.example.com=" + testremote.Serve(t, http.FileServer(http.Dir(index))),
		"--mirror", "https://git.example.com=" + testremote.Serve(t, testremote.GitServer(t, host))}
}

func pullWith(flags []string, args ...string) outcome {
	return run("", append(append([]string{"pull"}, flags...), args...)...)
}

func fluxObject(apiVersion, kind, spec string) string {
	group, version, _ := strings.Cut(apiVersion, "/")
	return fmt.Sprintf("---\napiVersion: %s.toolkit.fluxcd.io/%s\nkind: %s\nmetadata: {name: ledger, namespace: shop}\nspec: {interval: 1h, %s}\n", group, version, kind, spec)
}

func indexRelease(version, values string) string {
	return fluxObject("source/v1", "HelmRepository", "url: 'https://charts.example.com'") +
		fluxObject("helm/v2", "HelmRelease", "chart: {spec: {chart: ledger, version: "+version+", sourceRef: {kind: HelmRepository, name: ledger}}}, values: "+values)
}

func TestPullLetsACheckJudgeWhatIsRemote(t *testing.T) {
	flags := publishLedger(t)
	release := func(chart string) string {
		return fluxObject("helm/v2", "HelmRelease", chart+", values: {copies: -2, ledger: {copies: -2}}")
	}
	kustomization := func(kind string) string {
		return fluxObject("kustomize/v1", "Kustomization", "prune: true, path: ./plain, sourceRef: {kind: "+kind+", name: ledger}")
	}
	application := func(source string) string {
		return "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: ledger, namespace: argocd}\n" +
			"spec: {project: default, destination: {server: 'https://kubernetes.default.svc', namespace: shop}, source: {" + source + "}}\n"
	}
	helmRelease := func(chart, repository string) string {
		return fmt.Sprintf("resource \"helm_release\" \"a\" {\nname = \"a\"\nchart = %q\n%s\nversion = \"1.0.0\"\nvalues = [\"copies: -2\"]\n}\n", chart, repository)
	}
	const vendor = "'https://git.example.com/team/vendor.git'"
	git := fluxObject("source/v1", "GitRepository", "url: "+vendor+", ref: {semver: 1.x}")
	for name, text := range map[string]string{
		"a chart of an index": indexRelease("1.x", "{copies: -2}"),
		"a chart of a registry": fluxObject("source/v1", "HelmRepository", "type: oci, url: 'oci://registry.example.com/charts'") +
			release("chart: {spec: {chart: ledger, version: 1.0.0, sourceRef: {kind: HelmRepository, name: ledger}}}"),
		"a chartRef": fluxObject("source/v1", "OCIRepository", "url: 'oci://registry.example.com/charts/ledger', ref: {tag: 1.0.0}, layerSelector: {mediaType: "+testremote.ChartLayer+", operation: copy}") +
			release("chartRef: {kind: OCIRepository, name: ledger}"),
		"a chart in git":                  git + release("chart: {spec: {chart: ./ledger, sourceRef: {kind: GitRepository, name: ledger}}}"),
		"a chart in git, its dependency":  git + release("chart: {spec: {chart: ./umbrella, sourceRef: {kind: GitRepository, name: ledger}}}"),
		"Flux's git source":               git + kustomization("GitRepository"),
		"Flux's OCI source":               fluxObject("source/v1", "OCIRepository", "url: 'oci://registry.example.com/manifests'") + kustomization("OCIRepository"),
		"Argo CD's git source":            application("repoURL: " + vendor + ", targetRevision: HEAD, path: plain"),
		"Argo CD's source names a file":   application("repoURL: " + vendor + ", targetRevision: v1.0.0, path: chained"),
		"Argo CD's OCI source":            application("repoURL: 'oci://registry.example.com/manifests', targetRevision: latest, path: plain"),
		"Argo CD's chart in git":          application("repoURL: " + vendor + ", targetRevision: main, path: ledger, helm: {valuesObject: {copies: -2}}"),
		"Argo CD's chart of a registry":   application("repoURL: registry.example.com/charts, chart: ledger, targetRevision: 1.*, helm: {valuesObject: {copies: -2}}"),
		"Terraform's chart of an index":   helmRelease("ledger", `repository = "https://charts.example.com"`),
		"Terraform's chart of a registry": helmRelease("ledger", `repository = "oci://registry.example.com/charts"`),
		"Terraform's chart by its URL":    helmRelease("oci://registry.example.com/charts/ledger", ""),
		"kustomization: a base, its file": "resources: ['https://git.example.com/team/vendor.git//chained?ref=v1.0.0']\n",
	} {
		t.Run(name, func(t *testing.T) {
			file := "ledger.yaml"
			if strings.HasPrefix(name, "kustomization") {
				file = "kustomization.yaml"
			} else if strings.HasPrefix(name, "Terraform") {
				file = "main.tf"
			}
			testremote.NewUser(t)
			t.Chdir(t.TempDir())
			testremote.Commit(t, ".", map[string]string{"deploy/" + file: text, ".morphcheck.yaml": "allow-missing-schemas: true\n"})
			testremote.Git(t, ".", "remote", "add", "origin", "https://git.example.com/team/own.git")
			out := run("", ".")
			assert.Equal(t, exitOK, out.code, out)
			assert.Contains(t, out.stdout, "morphcheck pull")

			out = pullWith(flags, ".")
			require.Equal(t, exitOK, out.code, out)
			assert.Empty(t, testremote.Git(t, ".", "status", "--porcelain"))
			out = run("", ".")
			assert.Equal(t, exitInvalid, out.code, out)
			assert.Regexp(t, `error.*spec.replicas.*\n *--> deploy.`+file, out.stdout)
		})
	}
}

func TestPullAddsWhatTheBaseNeeds(t *testing.T) {
	flags := publishLedger(t)
	t.Chdir(t.TempDir())
	testremote.Commit(t, ".", map[string]string{"ledger.yaml": indexRelease("1.0.0", "{}"), ".morphcheck.yaml": "allow-missing-schemas: true\ncache: vendor/cache\n"})
	testfiles.Write(t, map[string]string{"ledger.yaml": indexRelease("2.x", "{}")})
	assert.Contains(t, pullWith(flags, ".").stdout, "pulled    chart ledger 2.x of https://charts.example.com (2.0.0)\n1 pulled, 0 unchanged")
	assert.Contains(t, pullWith(flags, "--base-ref", "HEAD", "--admission", ".").stdout, "1 pulled, 1 unchanged")
	assert.DirExists(t, "vendor/cache/v1")
	assert.Contains(t, run("", "--base-ref", "HEAD", ".").stdout, "error[immutable]")
}

func TestPullExitCodes(t *testing.T) {
	flags := publishLedger(t)
	inFolder(t, map[string]string{"ledger.yaml": indexRelease("1.0.0", "{}")})
	out := pullWith(flags, ".")
	assert.Equal(t, exitInvalid, out.code, out)
	assert.Contains(t, out.stdout, "not found helm.toolkit.fluxcd.io/v2/HelmRelease")

	flags = append(flags, "--allow-missing-schemas")
	out = run(indexRelease("1.0.0", "{}"), append(append([]string{"pull"}, flags...), "-")...)
	assert.Equal(t, exitOK, out.code, out)
	assert.Contains(t, out.stdout, "not found helm.toolkit.fluxcd.io/v2/HelmRelease")

	testfiles.Write(t, map[string]string{"ledger.yaml": indexRelease("3.0.0", "{}")})
	out = pullWith(flags, ".")
	assert.Equal(t, exitInvalid, out.code, out)
	assert.Contains(t, out.stdout, "not found chart ledger 3.0.0 of https://charts.example.com: no version fits; the newest is 2.0.0\n")

	require.NoError(t, os.WriteFile("ledger.yaml", []byte(strings.Replace(indexRelease("1.0.0", "{}"), "https://charts.example.com", "https://ada:sesame@charts.example.com/gone", 1)), 0o600))
	out = pullWith(flags, ".")
	assert.Equal(t, exitCannotRun, out.code, out)
	assert.Contains(t, out.stderr, "cannot pull chart ledger 1.0.0 of https://charts.example.com/gone")
	assert.NotContains(t, out.stdout+out.stderr, "sesame")
}

func TestAConfigFileCannotRedirectAPull(t *testing.T) {
	flags, outside := publishLedger(t), t.TempDir()
	for config, problem := range map[string]string{
		"mirror: ['https://charts.example.com=.']": "can only be a flag",
		"cache: " + outside:                        "repository",
		"cache: link/cache":                        "repository",
		"cache: .git/cache":                        "inside .git",
	} {
		testfiles.InRepository(t, map[string]string{"ledger.yaml": indexRelease("1.0.0", "{}"), ".morphcheck.yaml": config})
		require.NoError(t, os.Symlink(outside, "link"))
		out := pullWith(flags, ".")
		assert.Equal(t, exitCannotRun, out.code, config)
		assert.Contains(t, out.stderr, problem, config)
	}
}
