package cli

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

const configName = ".morphcheck.yaml"

// flagsOnly are the flags that a file in the checked repository must not set.
var flagsOnly = map[string]string{
	"helm": "it runs a program", "base-ref": "it runs a program", "write-baseline": "it writes a file",
	"catalog": "it opens a connection", "from": "it opens a connection",
}

// applyConfig completes the flags from the config file. A flag replaces a single
// value and adds to a list.
func (f *flags) applyConfig(command *cobra.Command) error {
	if len(f.Values) > 0 && !f.Helm {
		return errors.New("--values needs --helm")
	}
	if err := f.addGlobs(f.exclude, ".", false); err != nil {
		return err
	}
	name := f.config
	if name == "" {
		if name = workspace.Nearest(".", configName); name == "" {
			return nil
		} else if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() { // a named pipe would hang
			return fmt.Errorf("cannot read the config file %s: %w", name, source.ErrNotRegular)
		}
	}
	config, err := readConfig(name)
	if err != nil {
		return err
	}
	var exclude []string
	settings := map[string]any{
		"crd": &f.CRDs, "var-file": &f.VarFiles, "skip": &f.Skip, "ignore": &f.Ignore, "exclude": &exclude,
		"kubernetes-version": &f.KubernetesVersion, "output": &f.output, "namespace": &f.namespace, "resource-type": &f.resourceType,
		"allow-missing-schemas": &f.AllowMissingSchemas, "placeholders": &f.Placeholders, "fail-on-warning": &f.failOnWarning, "verbose": &f.verbose,
		"default-path": &f.defaultPath, "schemas": &f.Schemas, "base": &f.Base, "apply": &f.Apply, "feature-gates": &f.FeatureGates,
		"admission": &f.Admission, "pod-security": &f.PodSecurity, "no-kustomize": &f.NoKustomize, "values": &f.Values,
		"baseline": &f.baseline,
	}
	c := findings.New(config)
	for _, field := range config.Fields() {
		c.Push(diag.Key(field.Key))
		if why := flagsOnly[field.Key]; why != "" {
			c.Errorf(diag.CodeUnknownField, "can only be a flag, since %s", why).AtKey()
		} else if setting := settings[field.Key]; setting == nil {
			c.Errorf(diag.CodeUnknownField, "unknown key; the keys are the long names of flags").AtKey().
				Suggest(suggest.Closest(field.Key, maps.Keys(settings)))
		} else if !field.Value.IsNull() {
			set(c, setting, field, filepath.Dir(name), command.Flags().Changed(field.Key))
		}
		c.Pop()
	}
	return errors.Join(c.Diagnostics().Err(), f.addGlobs(exclude, filepath.Dir(name), true))
}

func (f *flags) addGlobs(patterns []string, base string, anchored bool) error {
	for _, pattern := range patterns {
		glob, err := render.NewGlob(pattern, base, anchored)
		if err != nil {
			return err
		}
		f.Exclude = append(f.Exclude, glob)
	}
	return nil
}

func set(c *findings.Collector, setting any, field tree.Field, folder string, given bool) {
	value := field.Value
	switch setting := setting.(type) {
	case *bool:
		if value.Kind() != tree.Bool {
			c.Errorf(diag.CodeType, "is %s, but must be true or false", value.Describe())
		} else if !given {
			*setting = value.IsTrue()
		}
	case *string:
		if value.Kind() != tree.String && value.Kind() != tree.Number {
			c.Errorf(diag.CodeType, "is %s, but must be a string", value.Describe())
		} else if !given {
			*setting = resolved(field.Key, value.Literal(), folder)
		}
	case *[]string:
		items := value.Items()
		if value.Kind() != tree.List {
			items = []*tree.Value{value}
		}
		var texts []string
		for _, item := range items {
			text := item.Text()
			if text == "" {
				c.Errorf(diag.CodeType, "has %s, but must be a list of strings that are not empty", item.Describe())
			}
			texts = append(texts, resolved(field.Key, text, folder))
		}
		*setting = slices.Concat(texts, *setting)
	}
}

// resolved makes the value of a key that takes a path start at the config file's folder.
func resolved(key, text, folder string) string {
	if slices.Contains([]string{"crd", "schemas", "base", "values", "baseline", "var-file", "default-path"}, key) && !filepath.IsAbs(text) {
		return filepath.Join(folder, filepath.FromSlash(text))
	}
	return text
}

func readConfig(name string) (*tree.Value, error) {
	text, err := source.FS{}.ReadText(name, new(yamljson.Buffer))
	if err != nil {
		return nil, fmt.Errorf("cannot read the config file: %w", err)
	}
	var config *tree.Value
	for document := range yamljson.Split(name, text) {
		switch value, problems := document.Parse(); {
		case len(problems) > 0: // a warning too means that a setting is lost
			return nil, problems[0]
		case value == nil:
		case value.Kind() != tree.Object || config != nil:
			return nil, fmt.Errorf("%s: the config file must be one object, with the long names of flags as its keys", value.Pos().Position())
		default:
			config = value
		}
	}
	return config, nil
}
