package chart

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/morphcheck/morphcheck/internal/source"
)

// The limits of one chart with its subcharts, beside Helm's own on its size.
const (
	mostFiles  = 100_000
	mostCharts = 1000
)

// files is the content of a chart, by paths with slashes.
type files map[string][]byte

// count refuses a chart that links or nested archives make too large.
func (l *loading) count(size int) error {
	if l.files++; l.files > mostFiles {
		return fmt.Errorf("the chart has more than the limit of %d files", mostFiles)
	}
	if l.bytes += int64(size); l.bytes > archive.MaxDecompressedChartSize {
		return fmt.Errorf("the chart is larger than Helm's limit of %d MiB", archive.MaxDecompressedChartSize>>20)
	}
	return nil
}

func (l *loading) unpack(packed []byte) (files, error) {
	unpacked, err := archive.LoadArchiveFiles(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	content := files{}
	for _, file := range unpacked {
		if content[file.Name] = file.Data; err == nil {
			err = l.count(len(file.Data))
		}
	}
	return content, err
}

// resolve follows the links of a path, and asks whether it may be read.
func (l *loading) resolve(name string) (string, error) {
	resolved, err := l.FS.Resolve(name)
	if err == nil && l.Allow != nil {
		err = l.Allow(resolved)
	}
	return resolved, source.Cause(err)
}

func (l *loading) readFile(name string, limit int64) ([]byte, error) {
	l.chart.read = append(l.chart.read, name)
	if info, err := l.FS.Stat(name); err == nil && info.Size() > limit {
		return nil, fmt.Errorf("it is larger than Helm's limit of %d MiB", limit>>20)
	}
	text, err := l.FS.ReadFile(name, limit)
	if err != nil {
		return nil, source.Cause(err)
	}
	return bytes.TrimPrefix(text, []byte("\ufeff")), l.count(len(text))
}

// folderReader reads the files of a chart's folder that its .helmignore leaves.
type folderReader struct {
	*loading
	folder  string
	ignored *ignore.Rules
	content files
}

func (l *loading) readFolder(folder, resolved string) (files, error) {
	r := folderReader{l, folder, ignore.Empty(), files{}}
	if rules := filepath.Join(folder, ignore.HelmIgnore); l.FS.IsFile(rules) {
		if err := r.readRules(rules); err != nil {
			return nil, fmt.Errorf("%s: %w", ignore.HelmIgnore, err)
		}
	}
	r.ignored.AddDefaults()
	return r.content, r.walk(".", []string{resolved})
}

func (r *folderReader) readRules(name string) error {
	if _, err := r.resolve(name); err != nil {
		return err
	}
	text, err := r.readFile(name, archive.MaxDecompressedFileSize)
	if err == nil {
		r.ignored, err = ignore.Parse(bytes.NewReader(text))
	}
	return err
}

// walk reads a subfolder. Within has the real path of each folder from the chart's down to it.
func (r *folderReader) walk(subfolder string, within []string) error {
	r.chart.read = append(r.chart.read, r.pathOf(subfolder))
	entries, err := r.FS.ReadDir(r.pathOf(subfolder))
	if err != nil {
		return fmt.Errorf("%s: %w", subfolder, source.Cause(err))
	}
	for _, entry := range entries {
		if entry.Name() == ".git" {
			continue
		}
		name := path.Join(subfolder, entry.Name())
		inner, err := r.visit(name, entry, within)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if inner != "" {
			if err := r.walk(name, append(within, inner)); err != nil {
				return err
			}
		}
	}
	return nil
}

// visit reads a file. For a folder that is to be read, it returns the real path.
func (r *folderReader) visit(name string, entry fs.DirEntry, within []string) (folder string, err error) {
	info, err := r.FS.Stat(r.pathOf(name))
	if err != nil {
		return "", source.Cause(err)
	}
	if r.ignored.Ignore(name, info) {
		return "", nil
	}
	resolved := filepath.Join(within[len(within)-1], entry.Name())
	if entry.Type()&fs.ModeSymlink != 0 {
		if resolved, err = r.resolve(r.pathOf(name)); err != nil {
			return "", err
		}
	}
	switch {
	case slices.Contains(within, resolved):
		return "", errors.New("it is a link to a folder that holds it")
	case info.IsDir():
		return resolved, r.count(0)
	}
	r.content[name], err = r.readFile(r.pathOf(name), archive.MaxDecompressedFileSize)
	return "", err
}

func (r *folderReader) pathOf(name string) string {
	return filepath.Join(r.folder, filepath.FromSlash(name))
}
