// Package morphtest keeps what manifests morph into in golden files, for the
// tests of a provider or an operator.
//
// Importing it defines the test flag -update, which writes the golden files
// instead of comparing them. To share the flag, read it with flag.Lookup instead
// of defining it again. MORPHTEST_UPDATE=1 does the same for a run over packages
// that lack the flag.
//
// [Value] and [Manifests] write format 2. A file in format 1 goes on being compared
// in that format, until it is updated.
package morphtest

import (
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

	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tftext"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// A header starts each file whose layout is ours. A later layout gets a later number.
const (
	headerStart = "# morphtest format "
	header1     = headerStart + "1\n"
	header2     = headerStart + "2\n"
)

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
		write(t, path, got)
	} else if want, found := read(t, path); found {
		compare(t, path, want, got, "")
	}
}

// Value is Golden for a Terraform value, written as "morphcheck value" prints it,
// but without the null attributes of objects. It hides nothing, so keep real
// secrets out of it.
func Value(t testing.TB, path string, got tftypes.Value) {
	t.Helper()
	checkFormats(t, path, func(string) string { return tftext.Value(got) }, tftext.ValueWithoutNulls(got), "")
}

// checkFormats writes format 2, or compares with the format that the file has.
// A failure ends with the note.
func checkFormats(t testing.TB, path string, format1 func(stored string) string, format2, note string) {
	t.Helper()
	if updating() {
		write(t, path, header2+format2)
		return
	}
	switch want, found := read(t, path); {
	case !found:
	case strings.HasPrefix(want, header1):
		compare(t, path, want, header1+format1(want), note)
	case strings.HasPrefix(want, headerStart) && !strings.HasPrefix(want, header2):
		t.Errorf("%s has a format that only a newer release of morphtest reads", path)
	default:
		compare(t, path, want, header2+format2, note)
	}
}

func write(t testing.TB, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		t.Errorf("cannot write the golden file: %v", err)
	}
}

func read(t testing.TB, path string) (string, bool) {
	t.Helper()
	stored, err := source.FS{}.ReadText(path, new(yamljson.Buffer))
	if errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%s does not exist; run the test with -update to write it", path)
	} else if err != nil {
		t.Errorf("cannot read the golden file: %v", err)
	}
	return strings.ReplaceAll(string(stored), "\r\n", "\n"), err == nil
}

func compare(t testing.TB, path, want, got, note string) {
	t.Helper()
	if got = strings.ReplaceAll(got, "\r\n", "\n"); want != got {
		t.Errorf("%s differs; if that is meant, run the test with -update\n%s%s", path, udiff.Unified(path, "got", want, got), note)
	}
}

func words(parts ...any) string { return strings.Join(strings.Fields(fmt.Sprintln(parts...)), " ") }
