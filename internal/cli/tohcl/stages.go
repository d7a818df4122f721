package tohcl

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/morphcheck/morphcheck/internal/bundle"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Stages returns code that applies the manifests of some files, stage by stage. It
// is for a module in the working directory, and fails where the provider's functions would.
func Stages(fs source.FS, files []string, namespace string) ([]byte, error) {
	if err := checkRelease(fs, files, namespace); err != nil {
		return nil, err
	}
	var code bytes.Buffer
	code.WriteString("locals {\nmanifests = ")
	if len(files) == 1 {
		fmt.Fprintln(&code, decodeCall(files[0]))
	} else {
		code.WriteString("concat(\n")
		for _, file := range files {
			fmt.Fprintf(&code, "%s,\n", decodeCall(file))
		}
		code.WriteString(")\n")
	}
	fmt.Fprintf(&code, "release = provider::morph::stages(local.manifests, %s)\n}\n", quoted(namespace).Bytes())
	stages := bundle.StageNames()
	for i, stage := range stages {
		manifest := "each.value"
		if stage == bundle.Secrets {
			manifest = "sensitive(each.value)"
		}
		fmt.Fprintf(&code, "\nresource %q %q {\nfor_each = local.release.%[2]s\nmanifest = %s\n", client.MorphManifest.Name, stage, manifest)
		if i > 0 {
			fmt.Fprintf(&code, "depends_on = [%s.%s]\n", client.MorphManifest.Name, stages[i-1])
		}
		code.WriteString("}\n")
	}
	return hclwrite.Format(code.Bytes()), nil
}

func checkRelease(fs source.FS, files []string, namespace string) error {
	if len(files) == 0 {
		return errors.New("--stages found no manifest")
	}
	var all []*tree.Value
	for _, file := range files {
		if !fs.IsFile(file) {
			return fmt.Errorf("--stages writes code that reads files, and %s is none; save it to a file first", file)
		}
		text, err := fs.ReadFile(file, limits.ValueSize)
		if err != nil {
			return err
		}
		manifests, err := bundle.Decode(file, string(text))
		if err != nil {
			return fmt.Errorf("--stages: %w", err)
		}
		all = append(all, manifests...)
	}
	if _, err := bundle.Stages(all, namespace); err != nil {
		return fmt.Errorf("--stages: %w", err)
	}
	return nil
}

func decodeCall(file string) string {
	path := quoted(filepath.ToSlash(filepath.Clean(file))).Bytes()
	if !filepath.IsAbs(file) {
		path = append([]byte(`"${path.module}/`), path[len(`"`):]...)
	}
	return fmt.Sprintf("provider::morph::decode(file(%s))", path)
}
