// Package morphtest keeps what manifests morph into in golden files, for the
// tests of a provider or an operator.
//
// Importing it defines the test flag -update, which writes the golden files
// instead of comparing them. To share the flag, read it with flag.Lookup instead
// of defining it again. MORPHTEST_UPDATE=1 does the same for a run over packages
// that lack the flag.
package morphtest

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/tftext"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/schema"
	"github.com/morphcheck/morphcheck/validate"
)

// header starts the files whose layout is ours. A later layout gets a later
// number, and files with this one go on being compared in this layout.
const header = "# morphtest format 1\n"

func init() {
	if flag.Lookup("update") == nil {
		flag.Bool("update", false, "write golden files instead of comparing them")
	}
}

func updating() bool {
	update := flag.Lookup("update")
	return update != nil && update.Value.String() == "true" || os.Getenv("MORPHTEST_UPDATE") == "1"
}

// Golden fails the test, showing the difference, unless the file at path holds
// got. Line ends and a byte order mark make no difference.
func Golden(t testing.TB, path, got string) {
	t.Helper()
	if updating() {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(got), 0o644)); err != nil {
			t.Errorf("cannot write the golden file: %v", err)
		}
		return
	}
	stored, err := new(yamljson.Buffer).ReadPath(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		t.Errorf("%s does not exist; run the test with -update to write it", path)
		return
	case err != nil:
		t.Errorf("cannot read the golden file: %v", err)
		return
	}
	want, got := string(bytes.ReplaceAll(stored, []byte("\r\n"), []byte("\n"))), strings.ReplaceAll(got, "\r\n", "\n")
	if want != got {
		t.Errorf("%s differs; if that is meant, run the test with -update\n%s", path, udiff.Unified(path, "got", want, got))
	}
}

// Value is Golden for a Terraform value, written as "morphcheck value" prints it.
// It hides nothing, so keep real secrets out of it.
func Value(t testing.TB, path string, got tftypes.Value) {
	t.Helper()
	Golden(t, path, header+tftext.Value(got))
}

// Manifests checks each file that matches a pattern of filepath.Glob, and compares
// the outcome with the file of the same name plus ".golden". For each resource
// that is the severity, code, place and path of its diagnostics and, if none is
// an error, its typed value. A Secret's values are hidden.
//
// Load the registry with a fixed Kubernetes release: the default moves on, and
// built-in kinds gain fields.
func Manifests(t testing.TB, registry *schema.Registry, pattern string) {
	t.Helper()
	names, err := filepath.Glob(pattern)
	validator, checked := validate.New(), 0
	for _, name := range names {
		if strings.HasSuffix(name, ".golden") {
			continue
		}
		checked++
		if data, err := os.ReadFile(name); err != nil {
			t.Errorf("cannot read the manifest: %v", err)
		} else {
			Golden(t, name+".golden", header+outcome(data, registry, validator))
		}
	}
	if err != nil {
		t.Errorf("cannot use the pattern %q: %v", pattern, err)
	} else if checked == 0 {
		t.Errorf("no manifest matches %q", pattern)
	}
}

func outcome(data []byte, registry *schema.Registry, validator *validate.Validator) string {
	var text strings.Builder
	resources, found := manifest.Parse("", data)
	writeDiagnostics(&text, found)
	for _, resource := range resources {
		fmt.Fprintf(&text, "\n# %s\n", strings.Join(strings.Fields(resource.APIVersion()+" "+resource.Kind()+" "+resource.Name()), " "))
		s, err := registry.For(resource)
		if missing := (diag.Diagnostic{}); errors.As(err, &missing) {
			writeDiagnostics(&text, diag.List{missing})
			continue
		}
		found := validator.Validate(resource, s)
		if writeDiagnostics(&text, found); !found.HasErrors() {
			text.WriteString(tftext.Resource((*tree.Value)(resource), (*kinds.Handle)(s).Kind()))
		}
	}
	return text.String()
}

// writeDiagnostics leaves out the messages, whose wording may improve.
func writeDiagnostics(text *strings.Builder, found diag.List) {
	for _, d := range found {
		fmt.Fprintln(text, strings.TrimSpace(fmt.Sprintf("%s[%s] %d:%d %s", d.Severity, d.Code, d.Position.Line, d.Position.Column, d.Path)))
	}
}
