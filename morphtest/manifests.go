package morphtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tftext"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/schema"
	"github.com/morphcheck/morphcheck/validate"
)

const goldenSuffix = ".golden"

// Manifests checks each file that matches a pattern, and compares the outcome with
// the file of the same name plus ".golden". For each resource that is the severity,
// code and path of its diagnostics and, if none is an error, its typed value without
// absent fields. A Secret's values are hidden. A failure shows each diagnostic in full.
//
// The pattern is that of filepath.Glob, in which ** also stands for any number of
// folders. Folders are passed over, and a golden file with no input is logged.
// None is written for a kind with no schema, since that test would pass for ever.
//
// Load the registry with a fixed Kubernetes release: the default moves on, and
// rules change with it.
func Manifests(t testing.TB, registry *schema.Registry, pattern string) {
	t.Helper()
	Options{}.Manifests(t, registry, pattern)
}

// Manifests is the function [Manifests], with these options.
func (o Options) Manifests(t testing.TB, registry *schema.Registry, pattern string) {
	t.Helper()
	held, err := readBase(o.Base, registry)
	if err != nil {
		t.Errorf("cannot use the base %q: %v", o.Base, err)
		return
	}
	names, err := matches(pattern)
	if err != nil {
		t.Errorf("cannot use the pattern %q: %v", pattern, err)
		return
	}
	validator, checked := cmp.Or(o.Validator, validate.New()), 0
	for _, name := range names {
		if input, isGolden := strings.CutSuffix(name, goldenSuffix); isGolden {
			if _, err := os.Stat(input); errors.Is(err, fs.ErrNotExist) {
				t.Logf("%s has no input, since %s does not exist", name, input)
			}
			continue
		}
		checked++
		if data, err := os.ReadFile(name); err != nil {
			t.Errorf("cannot read the manifest: %v", err)
		} else {
			judge(name, data, registry, validator, held).check(t, name+goldenSuffix)
		}
	}
	if checked == 0 {
		t.Errorf("no manifest matches %q", pattern)
	}
}

// matches returns the files that a pattern names, and the golden files of any such name.
func matches(pattern string) ([]string, error) {
	glob := filepath.Glob
	if strings.Contains(pattern, "**") {
		glob = func(pattern string) ([]string, error) {
			return doublestar.FilepathGlob(pattern, doublestar.WithNoFollow())
		}
	}
	names, err := glob(pattern)
	if err != nil {
		return nil, err
	}
	goldens, _ := glob(pattern + goldenSuffix) // a suffix cannot spoil a pattern
	names = slices.DeleteFunc(append(names, goldens...), source.FS{}.IsDir)
	slices.Sort(names)
	return slices.Compact(names), nil
}

// outcome is what one file gave.
type outcome struct {
	// unread has the mistakes in its text, such as syntax errors.
	unread    diag.List
	resources []resource
}

type resource struct {
	*manifest.Value
	// kind is nil if there is no schema.
	kind  *kinds.Kind
	found diag.List
	// old is nil for a create. asNew says why it does not count, if it does not.
	old   *manifest.Value
	asNew string
}

func (r resource) tree() *tree.Value { return (*tree.Value)(r.Value) }

func (r resource) heading() string { return "\n# " + words(r.APIVersion(), r.Kind(), r.Name()) + "\n" }

func judge(name string, data []byte, registry *schema.Registry, validator *validate.Validator, held base) outcome {
	values, unread := manifest.Parse(name, data)
	o := outcome{unread: unread}
	for _, value := range values {
		r := resource{Value: value}
		s, err := registry.For(value)
		if missing := (diag.Diagnostic{}); errors.As(err, &missing) {
			r.found = diag.List{missing}
		} else {
			r.kind = (*kinds.Handle)(s).Kind()
			r.old = held.find(value, r.kind)
			r.found, r.asNew = validator.ValidateChange(context.Background(), value, r.old, s)
		}
		o.resources, o.unread = append(o.resources, r), source.Redact(r.tree(), (*kinds.Handle)(s).Node(), o.unread)
	}
	return o
}

func (o outcome) check(t testing.TB, path string) {
	t.Helper()
	all := slices.Clone(o.unread)
	for _, r := range o.resources {
		if all = append(all, r.found...); r.asNew != "" {
			t.Logf("%s: %s is judged as new, since %s", path, words(r.Kind(), r.Name()), r.asNew)
		}
	}
	if updating() && slices.ContainsFunc(all, func(d diag.Diagnostic) bool { return d.Code == diag.CodeMissingSchema }) {
		t.Errorf("%s is not written, since a kind with no schema would pass for ever; load its CRD\n%s", path, inFull(all))
		return
	}
	checkFormats(t, path, o.format1, o.format2(), inFull(all))
}

func inFull(found diag.List) string {
	var text strings.Builder
	for _, d := range found {
		fmt.Fprintf(&text, "%s[%s] %s\n", d.Severity, d.Code, d.Error())
	}
	return text.String()
}

// format2 has no positions, which a comment would move, and no messages, whose wording may improve.
func (o outcome) format2() string {
	var text strings.Builder
	list := func(found diag.List) {
		for _, d := range found {
			fmt.Fprintln(&text, strings.TrimSpace(fmt.Sprintf("%s[%s] %s", d.Severity, d.Code, d.Path)))
		}
	}
	list(o.unread)
	for _, r := range o.resources {
		text.WriteString(r.heading())
		if r.asNew != "" {
			text.WriteString("# judged as new\n")
		} else if r.old != nil {
			text.WriteString("# an update\n")
		}
		if list(r.found); r.kind != nil && !r.found.HasErrors() {
			text.WriteString(tftext.ResourceWithoutNulls(source.Censor(r.tree(), r.kind.Root), r.kind))
		}
	}
	return text.String()
}
