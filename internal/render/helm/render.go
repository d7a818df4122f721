package helm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

const longestRender = time.Minute

// chart is a folder with a Chart.yaml, by the name that results show.
type chart struct {
	fs   source.FS
	name string

	resources   []render.Resource
	notRendered string
}

// readValues reads the files once, since one may be a pipe. Helm would also take an address.
func readValues(names []string) ([][]byte, error) {
	var values [][]byte
	for _, name := range names {
		text, err := source.FS{}.ReadText(name, new(yamljson.Buffer))
		if err != nil {
			return nil, render.Unreadable(name, err)
		}
		values = append(values, text)
	}
	return values, nil
}

func (c *chart) read(path string) []byte {
	text, _ := c.fs.ReadFile(filepath.Join(c.name, filepath.FromSlash(path)), yamljson.MaxFileSize) // helm reports a file that it needs
	text, _ = yamljson.Text(text)
	return text
}

// render runs helm. An error means that helm could not be asked.
func (c *chart) render(values [][]byte, kubernetesVersion string) (err error) {
	start := render.Start(filepath.Join(c.name, ChartFile))
	var metadata *tree.Value
	for document := range yamljson.Split(ChartFile, c.read(ChartFile)) {
		if value, _ := document.Parse(); metadata == nil {
			metadata = value
		}
	}
	if metadata.Get("type").Text() == "library" {
		return nil
	}
	if c.notRendered = c.missingDependency(metadata); c.notRendered != "" {
		c.resources = []render.Resource{{Pos: start, Decide: func(render.Judge) render.Verdict {
			return render.Verdict{Skip: render.NotBuilt, Reason: "not rendered, since it needs the chart " + c.notRendered + "; run helm dependency build"}
		}}}
		return nil
	}
	scratch, err := os.MkdirTemp("", "morphcheck-helm-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	args, err := c.arguments(scratch, values)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), longestRender)
	defer cancel()
	output, err := exec.CommandContext(ctx, "helm", append(args, "--kube-version", kubernetesVersion)...).Output()
	switch failed := (*exec.ExitError)(nil); {
	case ctx.Err() != nil:
		c.resources = append(c.resources, render.Failure(diag.CodeHelm, start, fmt.Sprintf("helm takes longer than the limit of %v", longestRender)))
	case errors.As(err, &failed):
		c.resources = append(c.resources, c.failure(string(failed.Stderr), start))
	case err != nil:
		return err
	default:
		c.readOutput(output, start)
	}
	return nil
}

func (c *chart) arguments(scratch string, values [][]byte) ([]string, error) {
	folder, err := filepath.Abs(c.name) // so that helm never takes it for a chart in a repository
	if !c.fs.IsDisk() {
		folder = filepath.Join(scratch, "chart")
		err = c.copyTo(folder)
	}
	args := []string{"template", "release-name", folder, "--include-crds"}
	if c.hasRemoteSchema() {
		args = append(args, "--skip-schema-validation")
	}
	for i, text := range values {
		name := filepath.Join(scratch, fmt.Sprintf("values-%d.yaml", i+1))
		args, err = append(args, "--values", name), errors.Join(err, os.WriteFile(name, text, 0o600))
	}
	return args, err
}

// copyTo writes the chart of a git revision where helm can read it.
func (c *chart) copyTo(folder string) error {
	return fs.WalkDir(c.fs.Sub(c.name), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return errors.Join(err, os.MkdirAll(filepath.Join(folder, path), 0o700))
		}
		text, err := c.fs.ReadFile(filepath.Join(c.name, path), yamljson.MaxFileSize)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(folder, path), text, 0o600)
	})
}

// hasRemoteSchema reports whether helm might fetch a part of a schema of values.
// What a packed subchart holds cannot be seen, so one counts too.
func (c *chart) hasRemoteSchema() (found bool) {
	_ = fs.WalkDir(c.fs.Sub(c.name), ".", func(path string, entry fs.DirEntry, err error) error {
		found = found || err != nil || entry.Type()&fs.ModeSymlink != 0 || strings.HasSuffix(path, ".tgz") ||
			entry.Name() == "values.schema.json" && outerReference().Match(c.read(path))
		return nil
	})
	return found
}

var (
	outerReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[rR]ef"\s*:\s*"[^#]`) })
	// templatePlace is how helm's errors name a template, after the name of its chart.
	templatePlace = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[\w.-]+/((?:charts/[^\s/]+/)*templates/[^\s:"()]+)(?::(\d+))?`)
	})
)

func (c *chart) missingDependency(metadata *tree.Value) string {
	listing, _ := c.fs.ReadDir(filepath.Join(c.name, "charts")) // with none, all are missing
	for _, dependency := range metadata.Get("dependencies").Items() {
		name := dependency.Get("name").Text()
		if !slices.ContainsFunc(listing, func(entry fs.DirEntry) bool { return strings.HasPrefix(entry.Name(), name) }) {
			return tree.Quote(name)
		}
	}
	return ""
}

// failure gives helm's message the place that it names.
func (c *chart) failure(message string, pos tree.Pos) render.Resource {
	const shownLength = 400
	if _, cause, found := strings.Cut(message, "Error: "); found {
		message, _, _ = strings.Cut(cause, "Use --debug flag")
	}
	if match := templatePlace().FindStringSubmatch(message); match != nil && c.read(match[1]) != nil {
		pos = render.Start(filepath.Join(c.name, filepath.FromSlash(match[1])))
		if line, err := strconv.ParseInt(match[2], 10, 32); err == nil {
			pos.Line = int32(line)
		}
		// Helm quotes a value that it cannot read as YAML.
		if text := c.read(match[1]); match[2] == "" && (source.LooksSecret(text) || bytes.Contains(text, []byte("Secret"))) {
			message = "helm fails here, with a message that may show a secret; to see it, run: helm template " + c.name
		}
	}
	return render.Failure(diag.CodeHelm, pos, tree.Shorten(strings.Join(strings.Fields(message), " "), shownLength))
}
