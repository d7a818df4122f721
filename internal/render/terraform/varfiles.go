package terraform

import (
	"fmt"
	"path/filepath"

	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/terraform"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// Pipes holds the text of each file of variables that can be read only once, so
// that the base of a check gets it too.
type Pipes map[string][]byte

func (in *Input) addVariables(loader *terraform.Loader, fs source.FS) error {
	for _, name := range in.VarFiles {
		absolute, err := filepath.Abs(name)
		var text []byte
		if err == nil {
			text, err = in.readVariables(fs, name)
		}
		if err != nil {
			return fmt.Errorf("--var-file: cannot read %s: %w", name, source.Cause(err))
		}
		if err := loader.AddVariables(absolute, text); err != nil {
			return fmt.Errorf("--var-file: %w", err)
		}
	}
	return nil
}

// readVariables falls back on the disk for a file that an older revision lacks, as it does one that git ignores.
func (in *Input) readVariables(fs source.FS, name string) ([]byte, error) {
	if fs.IsFile(name) {
		return fs.ReadFile(name, limits.SourceSize)
	}
	if text, read := in.Pipes[name]; read {
		return text, nil
	}
	text, err := source.FS{}.ReadText(name, new(yamljson.Buffer))
	if err == nil && in.Pipes != nil {
		in.Pipes[name] = text
	}
	return text, err
}
