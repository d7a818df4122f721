package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/cli/tohcl"
	"github.com/morphcheck/morphcheck/internal/report"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tftext"
)

func (a *app) valueCommand() *cobra.Command {
	command := &cobra.Command{
		Use:               "value PATH...",
		Short:             "Print each resource as the typed value that it morphs into",
		Example:           "  morphcheck value --crd crds manifest.yaml",
		ValidArgsFunction: completeFiles,
		RunE: func(_ *cobra.Command, paths []string) error {
			separator := ""
			return a.convert(paths, func(result *check.Result) {
				if result.Status == check.Valid {
					heading := report.Printable(fmt.Sprintf("%s:%d %s %s", result.File, result.Line, result.Kind, result.Name))
					value := tftext.Resource(source.Censor(result.Value, result.Schema.Node()), result.Schema.Kind())
					fmt.Fprintf(a.stdout, "%s# %s\n%s", separator, strings.TrimSpace(heading), report.EscapeHidden([]byte(value)))
					separator = "\n"
				}
			})
		},
	}
	a.flags.addInputFlags(command)
	return command
}

func (a *app) hclCommand() *cobra.Command {
	var inStages bool
	command := &cobra.Command{
		Use:   "hcl PATH...",
		Short: "Print manifests as kubernetes_manifest blocks",
		Long: `Print manifests as kubernetes_manifest blocks, with the schema's types and canonical quantities,
and without status, server-set metadata or meaningless nulls. A Secret's values are printed.

A typed resource of hashicorp/kubernetes, such as kubernetes_deployment_v1, becomes a morph_manifest
block with the same expressions, and a moved block. Put the two in place of the old one.

With --stages, print morph_manifest blocks that read the files themselves, and apply them in order.`,
		Example: `  morphcheck hcl --crd crds manifest.yaml > main.tf
  helm template ./chart | morphcheck hcl --namespace shop --resource-type morph_manifest
  morphcheck hcl deployment.tf > moved.tf.new
  morphcheck hcl --stages --namespace cert-manager cert-manager.yaml > main.tf`,
		ValidArgsFunction: completeFiles,
		RunE: func(_ *cobra.Command, paths []string) error {
			writer, err := tohcl.NewWriter(a.flags.resourceType, a.flags.namespace)
			if err != nil {
				return err
			}
			if inStages {
				return a.writeStages(paths)
			}
			mover, err := tohcl.NewMover(source.FS{}, paths)
			if err != nil {
				return err
			}
			separator := ""
			return a.convert(paths, func(result *check.Result) {
				var block []byte
				if tohcl.IsTyped(result.Address) {
					block = moveOf(mover, result)
				} else {
					block = blockOf(writer, result)
				}
				if block != nil {
					fmt.Fprintf(a.stdout, "%s%s", separator, block)
					separator = "\n"
				}
			})
		},
	}
	a.flags.addInputFlags(command)
	command.Flags().StringVar(&a.flags.namespace, "namespace", "default", "give this `NAMESPACE` to resources that need one and have none")
	command.Flags().StringVar(&a.flags.resourceType, "resource-type", tohcl.DefaultResourceType, "write blocks of this `TYPE`")
	command.Flags().BoolVar(&inStages, "stages", false, "write blocks that read the files with provider::morph::decode and stages")
	return command
}

// writeStages prints nothing unless the files are valid, since its blocks take them as they are.
func (a *app) writeStages(paths []string) error {
	var (
		files []string
		built string
	)
	err := a.convert(paths, func(result *check.Result) {
		if result.Root != "" || result.Address != "" {
			built = result.File
		} else if result.Status != check.Ignored {
			files = append(files, result.File)
		}
	})
	if built != "" {
		return fmt.Errorf("--stages reads plain manifests, and %s is built by kustomize or Terraform; save the output to a file first", built)
	}
	if err != nil {
		return err
	}
	code, err := tohcl.Stages(source.FS{}, slices.Compact(files), a.flags.namespace)
	fmt.Fprintf(a.stdout, "%s", code)
	return err
}

// blockOf returns a result's block, if it has one, and amends the result to match.
func blockOf(writer *tohcl.Writer, result *check.Result) []byte {
	// What a helm_release renders stays Helm's, and may hold the values of set_sensitive.
	if result.Schema == nil && !result.LacksCRD() || result.Source != "" {
		return nil
	}
	block, problems := writer.Block(result.Value, result.Schema.Kind())
	if block != nil {
		result.Status = check.Valid
		for i := range result.Diagnostics {
			if found := &result.Diagnostics[i]; found.Severity == diag.Error {
				found.Severity, found.Help = diag.Warning, "the block has it converted or left out; see that this is what you meant"
			}
		}
	} else if result.Status != check.Invalid {
		result.Status = check.Invalid
		for _, problem := range problems {
			result.Diagnostics = append(result.Diagnostics, check.Diagnostic{Diagnostic: problem})
		}
	}
	return block
}

// moveOf is blockOf for a typed resource. One that is invalid has no object to move.
func moveOf(mover *tohcl.Mover, result *check.Result) []byte {
	if result.Status == check.Invalid {
		return nil
	}
	blocks, found := mover.Move(result.File, result.Address)
	for _, problem := range found {
		result.Diagnostics = append(result.Diagnostics, check.Diagnostic{Diagnostic: problem})
	}
	if found.HasErrors() {
		result.Status = check.Invalid
	}
	return blocks
}

// convert is printEach for the commands that turn files into Terraform's forms, one by one.
func (a *app) convert(paths []string, write func(*check.Result)) error {
	return a.printEach(paths, a.options(func(o *check.Options) {
		withoutCluster(o)
		o.TypesOnly, o.NoKustomize, o.Helm, o.Values = true, true, false, nil
	}), write)
}

// printEach runs a command whose output is made from resources. Diagnostics go to
// standard error, and write may change the result before they do.
func (a *app) printEach(paths []string, options check.Options, write func(*check.Result)) error {
	problems, _ := report.New("text", a.stderr, report.Options{Colour: a.errScreen.colour})
	failed := false
	summary, err := a.run(paths, options, func(result check.Result) {
		if result.Value != nil {
			write(&result)
		}
		if problems.Result(result); result.IsNotBuilt() {
			a.tell("note: " + result.File + ": " + result.Reason)
		}
		failed = failed || result.Status == check.Invalid
	}, (*check.Run).Each)
	if err != nil {
		return err
	}
	if a.tellNotes(summary); failed {
		return errInvalid
	}
	return nil
}
