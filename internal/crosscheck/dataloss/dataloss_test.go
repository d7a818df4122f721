package dataloss_test

import (
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/testkit/testcases"
	"github.com/morphcheck/morphcheck/internal/testkit/testfiles"
	"github.com/morphcheck/morphcheck/internal/testkit/testgit"
)

type files = map[string]string

const (
	claim = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: uploads, namespace: shop}\n" +
		"spec: {storageClassName: slow, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n"
	settings = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings, namespace: shop}\n"
	set      = "apiVersion: apps/v1\nkind: StatefulSet\nmetadata: {name: db, namespace: shop}\nspec:\n  selector: {matchLabels: {a: b}}\n" +
		"  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}\n  volumeClaimTemplates: [{metadata: {name: data}}]\n"
	release = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: db, namespace: shop}\n" +
		"spec: {interval: 1h, chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}}}\n"
	application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: shop, namespace: argocd}\nspec: {project: default, " +
		"destination: {name: in-cluster}, source: {repoURL: https://example.com/r.git, path: apps}, syncPolicy: {automated: {prune: true}}}\n"
	block      = "resource \"kubernetes_namespace_v1\" \"shop\" {\n  metadata { name = \"shop\" }\n}\n"
	typedClaim = "resource \"kubernetes_persistent_volume_claim_v1\" \"a\" {\n  metadata { name = \"a\" }\n  spec {\n    access_modes = [\"ReadWriteOnce\"]\n" +
		"    storage_class_name = \"slow\"\n    resources { requests = { storage = \"1Gi\" } }\n  }\n}\n"
	// gone stands for a file that the change removes.
	gone = ""
)

func kustomization(name, path, more string) string {
	return "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: " + name + ", namespace: flux-system}\n" +
		"spec: {interval: 1h, path: ./" + path + ", sourceRef: {kind: GitRepository, name: flux-system}, " + more + "}\n"
}

func marked(manifest, annotation string) string {
	return strings.Replace(manifest, "metadata: {", "metadata: {annotations: {"+annotation+"}, ", 1)
}

func with(base, more files) files {
	all := maps.Clone(base)
	maps.Copy(all, more)
	return all
}

var (
	apps = kustomization("apps", "apps", "prune: true")
	flux = files{"prod/sync.yaml": kustomization("flux-system", "prod", "prune: true"), "prod/apps.yaml": apps, "apps/claim.yaml": claim, "apps/settings.yaml": settings}
	helm = with(flux, files{"apps/claim.yaml": gone, "apps/release.yaml": release,
		"chart/Chart.yaml": "{apiVersion: v2, name: db, version: 1.0.0}", "chart/templates/claim.yaml": claim, "chart/templates/map.yaml": strings.Replace(settings, "settings", "db", 1)})
	argo      = files{"argocd/shop.yaml": application, "apps/claim.yaml": claim, "apps/settings.yaml": settings}
	terraform = files{"main.tf": block, "other.tf": "locals {}\n"}
)

// change commits a base, and changes some of its files.
func change(t *testing.T, base, edits files) {
	t.Helper()
	written := func(all files) files {
		all = maps.Clone(all)
		maps.DeleteFunc(all, func(_, text string) bool { return text == gone })
		return all
	}
	testfiles.InRepository(t, written(base))
	testgit.Commit(t, ".")
	for name := range edits {
		require.NoError(t, os.RemoveAll(name))
	}
	testfiles.Write(t, written(edits))
}

func losses(t *testing.T, args ...string) (found []string) {
	t.Helper()
	for _, result := range testcases.Results(t, append(args, "--allow-missing-schemas")...) {
		for _, finding := range result.Diagnostics {
			if finding.Code == "data-loss" {
				found = append(found, strings.ReplaceAll(finding.File+": "+finding.Message, `\`, "/"))
			}
		}
	}
	return found
}

func TestWhoDeletesWhat(t *testing.T) {
	const keep = "kustomize.toolkit.fluxcd.io/prune: disabled"
	removed, fast := files{"apps/claim.yaml": gone}, files{"apps/claim.yaml": strings.Replace(claim, "slow", "fast", 1)}
	finalized := strings.Replace(application, "namespace: argocd", "namespace: argocd, finalizers: [resources-finalizer.argocd.argoproj.io]", 1)
	nested := with(flux, files{"prod/apps.yaml": kustomization("all", "all", "prune: true"), "all/apps/ks.yaml": apps, "all/kustomization.yaml": "resources: [apps/ks.yaml]"})
	root := strings.NewReplacer("name: shop", "name: root", "path: apps", "path: argocd").Replace(finalized)
	appOfApps := with(argo, files{"root/root.yaml": root, "argocd/shop.yaml": finalized})
	chartRelease := files{"main.tf": "resource \"helm_release\" \"db\" {\n  name = \"db\"\n  chart = \"./chart\"\n}\n",
		"chart/Chart.yaml": helm["chart/Chart.yaml"], "chart/templates/claim.yaml": strings.Replace(claim, "uploads", "{{ quote .Release.Name }}", 1)}
	renamedBlock := strings.Replace(block, `"shop" {`, `"store" {`, 1)
	for name, test := range map[string]struct {
		base, edits files
		want        string
	}{
		"pruned": {flux, removed,
			"prod/apps.yaml: the Kustomization flux-system/apps will delete the PersistentVolumeClaim shop/uploads and its data (it stood at apps/claim.yaml:1)"},
		"renamed":                     {flux, files{"apps/claim.yaml": strings.Replace(claim, "uploads", "files", 1)}, "shop/uploads"},
		"marked too late":             {flux, files{"apps/claim.yaml": marked(strings.Replace(claim, "uploads", "files", 1), keep)}, "shop/uploads"},
		"marked in time":              {with(flux, files{"apps/claim.yaml": marked(claim, keep)}), removed, ""},
		"a comment in the base":       {with(flux, files{"apps/claim.yaml": "# morphcheck:ignore data-loss\n" + claim}), removed, ""},
		"a comment at the deployer":   {flux, with(removed, files{"prod/apps.yaml": "# morphcheck:ignore data-loss\n" + apps}), ""},
		"pruning is turned off":       {flux, with(removed, files{"prod/apps.yaml": kustomization("apps", "apps", "prune: false")}), ""},
		"pruning is turned on":        {with(flux, files{"prod/apps.yaml": kustomization("apps", "apps", "prune: false")}), with(removed, files{"prod/apps.yaml": apps}), "uploads"},
		"the build fails":             {flux, files{"apps/claim.yaml": "kind: ["}, ""},
		"its name is not known":       {flux, files{"apps/claim.yaml": strings.Replace(claim, "uploads", "${A}", 1), "prod/apps.yaml": kustomization("apps", "apps", "prune: true, postBuild: {substituteFrom: [{kind: Secret, name: a}]}")}, ""},
		"moved to another deployer":   {flux, with(removed, files{"disk/claim.yaml": claim, "prod/disk.yaml": kustomization("disk", "disk", "prune: true")}), "unless the Kustomization flux-system/disk takes it over"},
		"it had two deployers":        {with(flux, files{"disk/claim.yaml": claim, "prod/disk.yaml": kustomization("disk", "disk", "prune: true")}), removed, ""},
		"the deployer is removed":     {flux, files{"prod/apps.yaml": gone}, "prod/sync.yaml: removing the Kustomization flux-system/apps deletes"},
		"the deployer is not listed":  {nested, files{"all/kustomization.yaml": "resources: []"}, "removing the Kustomization flux-system/apps"},
		"its parent does not prune":   {with(flux, files{"prod/sync.yaml": kustomization("flux-system", "prod", "prune: false")}), files{"prod/apps.yaml": gone}, ""},
		"it orphans its objects":      {with(flux, files{"prod/apps.yaml": kustomization("apps", "apps", "prune: true, deletionPolicy: Orphan")}), files{"prod/apps.yaml": gone}, ""},
		"the cluster is gone":         {flux, files{"prod": gone}, ""},
		"the cluster is renamed":      {flux, files{"prod": gone, "live/sync.yaml": kustomization("flux-system", "live", "prune: true"), "live/apps.yaml": apps}, ""},
		"forced":                      {with(flux, files{"prod/apps.yaml": kustomization("apps", "apps", "prune: true, force: true")}), fast, "apps/claim.yaml: to create it anew"},
		"refused, and so not deleted": {flux, fast, ""},
		"a set's claims stay":         {with(flux, files{"apps/claim.yaml": set}), removed, ""},
		"a set's claims go":           {with(flux, files{"apps/claim.yaml": set + "  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}\n"}), removed, "StatefulSet shop/db and its claims"},
		"no deployer":                 {files{"apps/claim.yaml": claim, "apps/settings.yaml": settings}, removed, ""},

		"a chart drops it":        {helm, files{"chart/templates/claim.yaml": gone}, "apps/release.yaml: the HelmRelease shop/db will delete"},
		"a release is removed":    {helm, files{"apps/release.yaml": gone}, "removing the HelmRelease shop/db"},
		"a release keeps it":      {with(helm, files{"chart/templates/claim.yaml": marked(claim, "helm.sh/resource-policy: keep")}), files{"apps/release.yaml": gone}, ""},
		"a chart is not rendered": {helm, files{"chart/templates/claim.yaml": "{{ fail \"no\" }}"}, ""},

		"Argo CD prunes":           {argo, removed, "the Application argocd/shop will delete"},
		"it asks first":            {with(argo, files{"apps/claim.yaml": marked(claim, "argocd.argoproj.io/sync-options: Prune=confirm")}), removed, ""},
		"no finalizer":             {argo, files{"argocd": gone}, ""},
		"a finalizer":              {with(argo, files{"argocd/shop.yaml": finalized}), files{"argocd": gone}, "apps/claim.yaml: removing the Application argocd/shop"},
		"the Application is moved": {with(argo, files{"argocd/shop.yaml": finalized}), files{"argocd": gone, "gitops/shop.yaml": finalized}, ""},
		"its parent is removed":    {appOfApps, files{"root": gone}, "removing the Application argocd/shop"},
		"it has a new parent":      {appOfApps, files{"root": gone, "main/main.yaml": strings.Replace(root, "name: root", "name: main", 1)}, ""},
		"its file is broken":       {with(argo, files{"argocd/shop.yaml": finalized}), files{"argocd/shop.yaml": finalized + "a: ["}, ""},

		"a block is removed":        {terraform, files{"main.tf": gone}, "kubernetes_namespace_v1.shop is gone, so Terraform will delete the Namespace shop"},
		"a new address":             {terraform, files{"main.tf": renamedBlock}, "is gone"},
		"a new name":                {terraform, files{"main.tf": strings.Replace(block, `= "shop"`, `= "store"`, 1)}, "main.tf: kubernetes_namespace_v1.shop no longer makes it"},
		"a count of 0":              {terraform, files{"main.tf": strings.Replace(block, "{\n", "{\n  count = 0\n", 1)}, "is gone"},
		"a count that is not known": {terraform, files{"main.tf": strings.Replace(block, "{\n", "{\n  count = var.a\n", 1) + "variable \"a\" {}\n"}, ""},
		"a typed claim is replaced": {files{"main.tf": typedClaim}, files{"main.tf": strings.Replace(typedClaim, "slow", "fast", 1)}, "to create it anew, Terraform"},
		"a release is renamed":      {chartRelease, files{"main.tf": strings.Replace(chartRelease["main.tf"], `= "db"`, `= "store"`, 1)}, "main.tf: helm_release.db no longer makes it"},
		"another file":              {terraform, files{"main.tf": gone, "other.tf": block}, ""},
		"a moved block":             {terraform, files{"main.tf": renamedBlock + "moved {\n from = kubernetes_namespace_v1.shop\n to = kubernetes_namespace_v1.store\n}\n"}, ""},
		"a removed block":           {terraform, files{"main.tf": "removed {\n from = kubernetes_namespace_v1.shop\n lifecycle { destroy = false }\n}\n"}, ""},
		"a name from a default":     {terraform, files{"main.tf": strings.Replace(block, `= "shop"`, "= var.a", 1) + "variable \"a\" { default = \"shop\" }\n"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			change(t, with(test.base, files{"kept.yaml": settings}), test.edits)
			found := losses(t, "--base-ref", "HEAD", ".")
			if test.want == "" {
				assert.Empty(t, found)
			} else if assert.Len(t, found, 1) {
				assert.Contains(t, found[0], test.want)
			}
		})
	}
}

func TestAPartHasItsOwnLosses(t *testing.T) {
	change(t, with(flux, files{"apps/disk/claim.yaml": strings.Replace(claim, "uploads", "disk", 1), "apps/disk/map.yaml": strings.Replace(settings, "settings", "disk", 1)}),
		files{"apps/claim.yaml": gone, "apps/disk/claim.yaml": gone, "apps/moved.yaml": strings.Replace(claim, "uploads", "disk", 1)})
	assert.Len(t, losses(t, "--base-ref", "HEAD", "apps"), 1)
	assert.Len(t, losses(t, "--base-ref", "HEAD", "prod/apps.yaml"), 1)
	assert.Empty(t, losses(t, "--base-ref", "HEAD", "apps/disk"), "its claim has moved out of the part")
	assert.Empty(t, losses(t, "--base-ref", "HEAD", "--ignore", "data-loss", "."))
}

func TestAModuleOfAGivenBaseIsPairedByItsPlace(t *testing.T) {
	testfiles.InRepository(t, files{"old/main.tf": block, "new/main.tf": strings.ReplaceAll(block, "shop", "store"), "same/main.tf": block})
	assert.Len(t, losses(t, "--base", "old", "new"), 1)
	assert.Empty(t, losses(t, "--base", "old", "same"))
}

func TestTheMarkdownDiffStartsWithTheLoss(t *testing.T) {
	change(t, flux, files{"apps/claim.yaml": gone, "apps/a.yaml": strings.Replace(settings, "settings", "a", 1)})
	code, stdout, stderr := testcases.Command("diff", "--base-ref", "HEAD", "-o", "markdown")
	assert.Equal(t, 1, code, stderr)
	first, rest, _ := strings.Cut(stdout, "```\n\n")
	assert.Contains(t, first, "**This change deletes data.**\n\n```diff\n- cluster prod: the Kustomization flux-system/apps will delete the PersistentVolumeClaim shop/uploads")
	assert.Contains(t, first, "prune: disabled")
	assert.Contains(t, rest, "ConfigMap")
}
