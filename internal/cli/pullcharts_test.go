package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/testkit/testfiles"
	"github.com/morphcheck/morphcheck/internal/testkit/testremote"
)

const (
	// accountCRD takes the properties of its spec.
	accountCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: accounts.books.example.com}
spec:
  group: books.example.com
  scope: Namespaced
  names: {kind: Account, plural: accounts}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {%s}}}}}}
`
	newAccount = "apiVersion: books.example.com/v1\nkind: Account\nmetadata: {name: cash, namespace: shop}\nspec: {currency: EUR}\n"
)

var newAccountCRD = fmt.Sprintf(accountCRD, "balance: {type: integer}, currency: {type: string}")

// inRepositoryWithLedger commits a release of the chart's version 1.0.0, with its source in a file of its own.
// Version 2.0.0 renames a value, and adds a field to the CRD in crds/.
func inRepositoryWithLedger(t *testing.T) (flags []string) {
	testremote.NewUser(t)
	index := t.TempDir()
	for version, files := range map[string][2]string{
		"1.0.0": {"copies", fmt.Sprintf(accountCRD, "balance: {type: integer}")},
		"2.0.0": {"replicas", newAccountCRD},
	} {
		testremote.Publish(t, index, "ledger", version, testremote.Chart(t, "ledger", version, map[string]string{"crds/account.yaml": files[1],
			"values.yaml": files[0] + ": 1\n", "templates/main.yaml": fmt.Sprintf(ledgerDeployment, "{{ .Values."+files[0]+" }}")}))
	}
	testfiles.Write(t, map[string]string{filepath.Join(index, "good.yaml"): "copies: -2\n", filepath.Join(index, "broken.yaml"): "a: 1\nb: [\n"})
	t.Chdir(t.TempDir())
	testremote.Commit(t, ".", map[string]string{".morphcheck.yaml": "allow-missing-schemas: true\n", "deploy/release.yaml": ledgerRelease("1.0.0", "values: {copies: 3}"),
		"deploy/source.yaml": fluxObject("source/v1", "HelmRepository", "url: 'https://charts.example.com'")})
	return []string{"--catalog", t.TempDir(), "--mirror", "https://charts.example.com=" + index}
}

func ledgerRelease(version, more string) string {
	return fluxObject("helm/v2", "HelmRelease", "chart: {spec: {chart: ledger, version: "+version+", sourceRef: {kind: HelmRepository, name: ledger}}}, "+more)
}

func TestAChartsCRDJudgesAPartOfTheRepository(t *testing.T) {
	flags := inRepositoryWithLedger(t)
	testfiles.Write(t, map[string]string{"accounts/cash.yaml": newAccount})
	require.Equal(t, exitOK, pullWith(flags, ".").code)
	for _, path := range []string{".", "accounts"} {
		assert.Contains(t, run("", path).stdout, "error[unknown-field]: spec.currency", path)
	}
}

func TestABumpShowsWhatARenamedValueCosts(t *testing.T) {
	flags := inRepositoryWithLedger(t)
	testfiles.Write(t, map[string]string{"deploy/release.yaml": ledgerRelease("2.0.0", "values: {copies: 3}")})
	require.Equal(t, exitOK, pullWith(flags, ".").code)
	out := run("", "--base-ref", "HEAD", ".")
	assert.Contains(t, out.stdout+out.stderr, "chart ledger 1.0.0 of https://charts.example.com is not pulled")

	require.Equal(t, exitOK, pullWith(flags, "--base-ref", "HEAD", ".").code)
	assert.Regexp(t, `warning\[unused-value\].* copies\n *--> deploy.release.yaml`, run("", "--base-ref", "HEAD", ".").stdout)
	assert.Contains(t, run("", "diff", "--base-ref", "HEAD", "-o", "json", ".").stdout, `"path":"spec.replicas"`)
}

func TestAnUpgradeKeepsTheCRDsOfAChart(t *testing.T) {
	flags := inRepositoryWithLedger(t)
	bump := func(more string) outcome {
		testfiles.Write(t, map[string]string{"deploy/release.yaml": ledgerRelease("2.0.0", more), "accounts/cash.yaml": newAccount})
		require.Equal(t, exitOK, pullWith(flags, "--base-ref", "HEAD", ".").code)
		return run("", "--base-ref", "HEAD", ".")
	}
	out := bump("values: {}")
	assert.Regexp(t, `(?s)error\[unknown-field\]: spec.currency.*upgrade.crds: CreateReplace`, out.stdout)
	assert.Equal(t, exitInvalid, run("", "--base-ref", "HEAD", "accounts").code)
	assert.Contains(t, run("", "diff", "--base-ref", "HEAD", ".").stderr, "accounts.books.example.com is only ever created")
	assert.Equal(t, exitOK, run("", ".").code, "an install creates the new CRD")
	assert.Equal(t, exitOK, bump("upgrade: {crds: CreateReplace}").code)

	testfiles.Write(t, map[string]string{"deploy/crd.yaml": newAccountCRD})
	assert.Equal(t, exitOK, bump("values: {}").code, "the repository updates the CRD itself")
}

func TestPullServesARepositoryOfChartsAlone(t *testing.T) {
	flags := inRepositoryWithLedger(t)
	testfiles.InRepository(t, map[string]string{
		"shop/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\ndependencies: [{name: ledger, version: '*', repository: 'https://charts.example.com'}]\n",
		"shop/Chart.lock": "dependencies: [{name: ledger, version: 1.0.0, repository: 'https://charts.example.com'}]\n",
	})
	assert.Contains(t, pullWith(flags, ".").stdout, "pulled    chart ledger 1.0.0")
	assert.Equal(t, exitOK, run("", "--helm", "--fail-on-skipped", ".").code)
}

func TestPulledValuesAreJudgedAtTheirURL(t *testing.T) {
	flags := inRepositoryWithLedger(t)
	const entry = "helmCharts:\n- {name: ledger, version: 1.0.0, repo: 'https://charts.example.com',\n   valuesFile: 'https://charts.example.com/good.yaml'}\n"
	for file, problem := range map[string]string{"good.yaml": "spec.replicas", "broken.yaml": "of the pulled file"} {
		testfiles.Write(t, map[string]string{"app/kustomization.yaml": strings.Replace(entry, "good.yaml", file, 1)})
		require.Equal(t, exitOK, pullWith(flags, "app").code)
		assert.Regexp(t, `error.*`+problem+`.*\n *--> app.kustomization.yaml:3:`, run("", "app").stdout)
	}
}
