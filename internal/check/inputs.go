package check

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// StdinName stands for standard input in results.
const StdinName = "<stdin>"

// input is one file of a run.
type input struct {
	// name is the path as results show it, and absolute is empty for a pipe.
	name, absolute string
	// named is set if the user gave the file itself, not a folder above it.
	named bool
	// ignored is the reason why the file is not read, if there is one.
	ignored string
	read    func(*yamljson.Buffer) ([]byte, error)
}

func (f *input) whyIgnored() string { return cmp.Or(f.ignored, "holds no Kubernetes resource") }

func pathInput(name, absolute string, named bool) *input {
	return &input{name: name, absolute: absolute, named: named,
		read: func(buffer *yamljson.Buffer) ([]byte, error) { return buffer.ReadPath(name) }}
}

// pipeInput holds a text that can be read only once.
func pipeInput(name string, text []byte, err error) *input {
	return &input{name: name, named: true, read: func(*yamljson.Buffer) ([]byte, error) { return text, err }}
}

// findInputs returns each file once, sorted by name.
func findInputs(paths []string, options Options) ([]*input, error) {
	var inputs []*input
	for _, given := range paths {
		found, err := expand(given, options)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, found...)
	}
	slices.SortStableFunc(inputs, func(a, b *input) int { return strings.Compare(filepath.ToSlash(a.name), filepath.ToSlash(b.name)) })
	first := map[string]*input{}
	return slices.DeleteFunc(inputs, func(file *input) bool {
		key := cmp.Or(file.absolute, file.name)
		if earlier := first[key]; earlier != nil {
			earlier.named = earlier.named || file.named
			return true
		}
		first[key] = file
		return false
	}), nil
}

func expand(given string, options Options) ([]*input, error) {
	if given == "-" {
		text, err := new(yamljson.Buffer).Read(options.Stdin)
		return []*input{pipeInput(StdinName, text, err)}, nil
	}
	info, err := os.Stat(given)
	if err != nil {
		// Windows' shells leave patterns to the program.
		if matches, _ := doublestar.FilepathGlob(given, doublestar.WithNoFollow(), doublestar.WithFilesOnly()); len(matches) > 0 && !slices.Contains(matches, given) {
			return findInputs(matches, options)
		}
		return nil, unreadable(given, err)
	}
	absolute, err := filepath.Abs(given)
	switch {
	case err != nil:
		return nil, err
	case slices.ContainsFunc(options.Exclude, func(glob Glob) bool { return glob.coversNamed(absolute) }):
		return []*input{{name: given, absolute: absolute, ignored: "is excluded"}}, nil
	case info.IsDir():
		return walk(given, absolute, options.Exclude)
	case info.Mode().IsRegular():
		return []*input{pathInput(given, absolute, true)}, nil
	}
	text, err := new(yamljson.Buffer).ReadPath(given)
	return []*input{pipeInput(given, text, err)}, nil
}

func unreadable(name string, err error) error {
	if pathError := (*fs.PathError)(nil); errors.As(err, &pathError) {
		err = pathError.Err
	}
	return fmt.Errorf("cannot read %s: %w", name, err)
}

func walk(root, absoluteRoot string, exclude []Glob) ([]*input, error) {
	var inputs []*input
	fsys := os.DirFS(root)
	err := fs.WalkDir(fsys, ".", func(relative string, entry fs.DirEntry, err error) error {
		name, absolute := filepath.Join(root, relative), filepath.Join(absoluteRoot, relative)
		if err != nil {
			return unreadable(name, err)
		}
		wanted := yamljson.HasManifestExtension(relative) || isTerraform(relative) || entry.Name() == "Kustomization"
		if relative == "." || !entry.IsDir() && (!wanted || !yamljson.IsFile(fsys, relative, entry)) {
			return nil
		}
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case slices.ContainsFunc(exclude, func(glob Glob) bool { return glob.covers(absolute) || glob.matches(relative) }):
			inputs = append(inputs, &input{name: name, absolute: absolute, ignored: "is excluded"})
		case entry.IsDir():
			return nil
		default:
			inputs = append(inputs, pathInput(name, absolute, false))
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return inputs, err
}

// Glob is a pattern of --exclude. One with no slash matches a name at any depth.
type Glob struct {
	pattern string
	// base is the absolute folder that the pattern starts from.
	base string
	// anchored is set if it never starts from a folder that is being checked.
	anchored bool
}

// NewGlob returns a pattern relative to the folder base. Unless it is anchored,
// it also applies from each folder that is checked.
func NewGlob(pattern, base string, anchored bool) (Glob, error) {
	cleaned := path.Clean(filepath.ToSlash(pattern))
	if !doublestar.ValidatePattern(cleaned) {
		return Glob{}, fmt.Errorf("--exclude %q is not a valid pattern", pattern)
	}
	if !strings.Contains(strings.TrimSuffix(filepath.ToSlash(pattern), "/"), "/") {
		cleaned = "**/" + cleaned
	}
	base, err := filepath.Abs(base)
	return Glob{cleaned, base, anchored}, err
}

func (g Glob) matches(relative string) bool {
	return !g.anchored && doublestar.MatchUnvalidated(g.pattern, relative)
}

func (g Glob) covers(absolute string) bool {
	if filepath.IsAbs(g.pattern) {
		return doublestar.MatchUnvalidated(g.pattern, filepath.ToSlash(absolute))
	}
	relative, err := filepath.Rel(g.base, absolute)
	return err == nil && relative != "." && doublestar.MatchUnvalidated(g.pattern, filepath.ToSlash(relative))
}

// coversNamed also tries the folders between the base and a path, which no walk has passed.
func (g Glob) coversNamed(absolute string) bool {
	for !g.covers(absolute) {
		absolute = filepath.Dir(absolute)
		if relative, err := filepath.Rel(g.base, absolute); err != nil || relative == "." || !filepath.IsLocal(relative) {
			return false
		}
	}
	return true
}
