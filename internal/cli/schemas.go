package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphcheck/morphcheck/internal/cli/explain"
	"github.com/morphcheck/morphcheck/internal/tftext"
)

const kindHelp = `

KIND is a kind, plural or short name in any case; apps/v1/Deployment picks a version.`

func (a *app) explainCommand() *cobra.Command {
	var recursive bool
	command := a.fieldCommand(&cobra.Command{
		Use:   "explain KIND[.FIELD]",
		Short: "Describe a field: type, default, limits, rules and children",
		Example: `  morphcheck explain deploy.spec.template.spec.containers
  morphcheck explain --crd crds cert-manager.io/v1/Certificate.spec.dnsNames`,
	}, func(field explain.Field) error { return field.Describe(a.stdout, recursive) })
	command.Flags().BoolVar(&recursive, "recursive", false, "list the fields at every depth, without descriptions")
	return command
}

func (a *app) typeCommand() *cobra.Command {
	return a.fieldCommand(&cobra.Command{
		Use:   "type KIND[.FIELD]",
		Short: "Print a field's type as a Terraform type expression",
		Example: `  morphcheck type ConfigMap
  morphcheck type 'Service.spec.ports[*]'`,
	}, func(field explain.Field) error {
		_, err := fmt.Fprint(a.stdout, tftext.Type(field.Node))
		return err
	})
}

// fieldCommand completes a command whose one argument names a field.
func (a *app) fieldCommand(command *cobra.Command, show func(explain.Field) error) *cobra.Command {
	command.Long = command.Short + "." + kindHelp
	command.Args = func(command *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errors.New("name one kind or field, as in: " + command.CommandPath() + " Deployment.spec")
		}
		return nil
	}
	command.RunE = func(_ *cobra.Command, args []string) error {
		run, err := a.prepare(nil, true)
		if err != nil {
			return err
		}
		field, err := explain.Find(run.Registry(), args[0])
		if err != nil {
			return err
		}
		return show(field)
	}
	command.ValidArgsFunction = a.completeField
	return command
}

func (a *app) completeField(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	const directive = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	if len(args) > 0 || a.flags.applyConfig(command, nil) != nil {
		return nil, directive
	}
	run, err := a.prepare(nil, true)
	if err != nil {
		return nil, directive
	}
	choices := run.Registry().Kinds()
	if dot := strings.LastIndexByte(typed, '.'); dot >= 0 {
		choices = nil
		if field, err := explain.Find(run.Registry(), typed[:dot]); err == nil {
			for name := range field.Children() {
				choices = append(choices, typed[:dot+1]+name)
			}
		}
	}
	return slices.DeleteFunc(choices, func(choice string) bool { return !strings.HasPrefix(strings.ToLower(choice), strings.ToLower(typed)) }), directive
}
