package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/kinds/builtin"
	"github.com/morphcheck/morphcheck/internal/report"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// flags holds the flags that the config file can also set.
type flags struct {
	check.Options
	config, output                        string
	defaultPath                           string
	exclude                               []string
	baseline, writeBaseline               string
	verbose, failOnWarning, failOnSkipped bool
	fix                                   bool
	stdinFilename                         string
	// These two are hcl's.
	namespace, resourceType string
}

func (f *flags) addSchemaFlags(root *cobra.Command) {
	releases := builtin.Releases()
	set := root.PersistentFlags()
	set.StringArrayVar(&f.CRDs, "crd", nil, "CRDs or an OpenAPI document, in a file or below a folder (repeatable `PATH`)")
	set.StringArrayVar(&f.Schemas, "schemas", nil, "JSON schemas laid out as GROUP/kind_version.json below this `DIR` (repeatable)")
	set.StringVarP(&f.KubernetesVersion, "kubernetes-version", "k", "",
		fmt.Sprintf("check against release `1.N`, from %s to %s (default: the newest)", releases[0], releases[len(releases)-1]))
	set.StringVar(&f.config, "config", "", "read this `FILE` in place of the nearest "+workspace.ConfigName)
	offer(root, "kubernetes-version", releases)
}

func (f *flags) addInputFlags(command *cobra.Command) {
	set := command.Flags()
	set.StringArrayVar(&f.Skip, "skip", nil, "skip resources of this `[APIVERSION/]KIND` (repeatable)")
	set.StringArrayVar(&f.exclude, "exclude", nil, "leave out files and folders that match this `GLOB`; ** crosses folders (repeatable)")
	set.StringArrayVar(&f.Ignore, "ignore", nil, "drop the diagnostic `CODE[:FIELD]`, everywhere or at and below a field (repeatable)")
	set.StringArrayVar(&f.VarFiles, "var-file", nil, "take Terraform variables from this `FILE` (repeatable)")
	set.BoolVar(&f.AllowMissingSchemas, "allow-missing-schemas", false, "skip custom resources that have no CRD")
	set.BoolVar(&f.Placeholders, "placeholders", false, "treat a string with ${NAME} in it as not known yet")
	var codes []string
	for _, info := range check.Codes() {
		codes = append(codes, string(info.Code))
	}
	offer(command, "ignore", codes)
}

// addBuildFlags adds the flags that say what is built before it is judged.
func (f *flags) addBuildFlags(command *cobra.Command) {
	set := command.Flags()
	set.BoolVar(&f.NoKustomize, "no-kustomize", false, "check files one by one: build no kustomization, and follow no Flux or Argo CD object")
	set.StringVar(&f.Only, "cluster", "", "keep only the cluster of this `NAME`")
	set.StringVar(&f.CacheFolder, "cache", "", "keep pulled charts and sources in this `DIR` (default: your cache folder)")
	set.BoolVar(&f.Helm, "helm", false, "also render and check the charts that nothing deploys")
	set.StringArrayVar(&f.Values, "values", nil, "give this `FILE` of values to each chart, with --helm (repeatable)")
}

// addClusterFlags adds the flags that describe the cluster, and how manifests get there.
func (f *flags) addClusterFlags(command *cobra.Command) {
	set := command.Flags()
	set.StringArrayVar(&f.Base, "base", nil, "judge resources as updates of those in this `PATH`, which the cluster holds (repeatable)")
	set.StringVar(&f.BaseRef, "base-ref", "", "judge resources as updates of what the same paths hold in this git `REV`ision")
	set.BoolVar(&f.Admission, "admission", false, "apply the Pod Security labels and admission policies of each cluster")
	set.StringVar(&f.PodSecurity, "pod-security", "", "the Pod Security `LEVEL` of a namespace that names none: privileged, baseline or restricted")
	set.StringVar(&f.Apply, "apply", "", "say on which `SIDE` kubectl applies the manifests: server or client (default: either)")
	set.StringArrayVar(&f.FeatureGates, "feature-gates", nil, "the API server's feature gates, as `NAME=BOOL,...` (repeatable)")
	offer(command, "pod-security", []string{"privileged", "baseline", "restricted"})
	offer(command, "apply", []string{"server", "client"})
}

func (f *flags) addCheckFlags(root *cobra.Command) {
	set := root.Flags()
	set.StringVarP(&f.output, "output", "o", "text", "write this `FORMAT`: "+strings.Join(report.Formats(), ", "))
	set.BoolVarP(&f.verbose, "verbose", "v", false, "also list valid and skipped resources, ignored files, and each repeat of a mistake")
	set.BoolVar(&f.Complete, "complete", false, "the repository is all there is: also warn of names and namespaces that nothing makes")
	set.BoolVar(&f.failOnWarning, "fail-on-warning", false, "exit 1 on warnings too")
	set.BoolVar(&f.failOnSkipped, "fail-on-skipped", false, "exit 1 if anything is skipped")
	set.StringVar(&f.baseline, "baseline", "", "count the findings that this `FILE` records, but neither print them nor fail")
	set.StringVar(&f.writeBaseline, "write-baseline", "", "record today's findings in this `FILE`")
	set.BoolVar(&f.fix, "fix", false, "edit the files where a mistake has one right fix, and report what is left")
	set.StringVar(&f.stdinFilename, "stdin-filename", "", "judge standard input as if it were the file at this `PATH`")
	// The pre-commit hook needs this: its args may hold flags, paths or both.
	set.StringVar(&f.defaultPath, "default-path", "", "check this `PATH` if none is given, in place of standard input")
	offer(root, "output", report.Formats())
}

// offer gives a shell the values of a flag.
func offer(command *cobra.Command, flag string, values []string) {
	// This fails only for a flag that does not exist, which the completion test would show.
	_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

// kubeconformHint answers a flag of kubeconform with what to write in its place.
// It runs before parsing, which would read -output as -o with the value "utput".
func kubeconformHint(args []string) error {
	for _, arg := range args {
		if arg == "--" {
			break
		}
		flag, _, _ := strings.Cut(arg, "=")
		name := strings.TrimLeft(flag, "-")
		var hint string
		switch name {
		case "schema-location":
			hint = "use --crd on the CRDs themselves, --schemas on JSON schemas, or morphcheck pull-crds; built-in kinds are embedded"
		case "strict", "summary":
			hint = "leave it out, since that is always on"
		case "ignore-missing-schemas":
			hint = "use --allow-missing-schemas"
		case "ignore-filename-pattern":
			hint = "use --exclude GLOB"
		case "reject", "exit-on-error", "n", "debug", "insecure-skip-tls-verify":
			hint = "morphcheck has nothing like it"
		case "cache":
			if !strings.HasPrefix(flag, "--") {
				hint = "leave it out, since a check fetches nothing"
			}
		case "kubernetes-version", "skip", "output", "verbose":
			if !strings.HasPrefix(flag, "--") {
				hint = "use --" + name
			}
		}
		if hint != "" && name != flag {
			return fmt.Errorf("%s is a flag of kubeconform: %s", flag, hint)
		}
	}
	return nil
}
