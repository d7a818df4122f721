package workspace

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// ConfigName is that of the config file.
const ConfigName = ".morphcheck.yaml"

// flagsOnly are the flags that a file in the checked repository must not set.
var flagsOnly = map[string]string{
	"base-ref": "it runs a program", "write-baseline": "it writes a file", "fix": "it writes files",
	"catalog": "it opens a connection", "from": "it opens a connection", "mirror": "it redirects a connection",
}

// pathKeys take paths, which start at the config file's folder.
var pathKeys = []string{"crd", "schemas", "base", "values", "baseline", "var-file", "default-path", "cache", "paths"}

// Cluster is an entry of the config key clusters.
type Cluster struct {
	Name string
	// Paths are what it holds or deploys, and Values go to each chart among them.
	Paths, Values []string
	// KubernetesVersion is empty for that of the run. FeatureGates come after those of the run.
	KubernetesVersion string
	FeatureGates      []string
}

// Settings has, for each key of a config file, where its value goes: a *bool, a *string, a *[]string or a *[]Cluster.
type Settings map[string]any

// Config is a config file. A nil *Config sets nothing.
type Config struct {
	// Folder is where its paths start.
	Folder string
	value  *tree.Value
}

// FindConfig reads the config file of a name. With none, it reads the nearest at or above the working directory, or above
// the file near if that is set. Else it reads the one at the root of the repository that holds the first path, and returns nil if there is neither.
func FindConfig(files source.FS, name, near string, paths []string) (*Config, error) {
	if name == "" {
		held := Open(Options{FS: files, Paths: paths})
		start := held.working
		if near != "" {
			start = held.Resolve(filepath.Dir(near))
		}
		if name = held.nearest(start, ConfigName); name == "" && held.IsGit {
			name = held.nearest(held.Root, ConfigName)
		}
		if name == "" {
			return nil, nil
		}
		if !files.IsFile(name) { // a named pipe would hang
			return nil, fmt.Errorf("cannot read the config file %s: %w", name, source.ErrNotRegular)
		}
		if err := held.Confine(held.Resolve(filepath.Dir(name)), held.Resolve(name)); err != nil {
			return nil, fmt.Errorf("cannot read the config file %s: %w", name, err)
		}
	}
	text, err := files.ReadText(name, new(yamljson.Buffer))
	if err != nil {
		return nil, fmt.Errorf("cannot read the config file: %w", err)
	}
	config := &Config{Folder: filepath.Dir(name)}
	for document := range yamljson.Split(name, text) {
		switch value, problems := document.Parse(); {
		case len(problems) > 0: // a warning too means that a setting is lost
			return nil, problems[0]
		case value == nil:
		case value.Kind() != tree.Object || config.value != nil:
			return nil, fmt.Errorf("%s: the config file must be one object, with the long names of flags as its keys", value.Pos().Position())
		default:
			config.value = value
		}
	}
	return config, nil
}

// nearest returns the path from the working directory of a name in a folder or in one above it, up to the root of its repository.
func (w *Workspace) nearest(folder, name string) string {
	for ; ; folder = filepath.Dir(folder) {
		if _, err := w.FS.Stat(filepath.Join(folder, name)); err == nil {
			return source.Shown(filepath.Join(folder, name), w.fromWorking())
		}
		if w.FS.IsRepository(folder) || folder == filepath.Dir(folder) {
			return ""
		}
	}
}

// fromWorking returns "." if ".." means to filepath.Join what it means to the system, and else the absolute working directory.
func (w *Workspace) fromWorking() string {
	if spelt, _ := filepath.Abs("."); spelt != w.working {
		return w.working
	}
	return "."
}

// Apply completes some settings. A key replaces a single value unless that is given, and comes before the items of a list.
func (c *Config) Apply(settings Settings, isGiven func(key string) bool) error {
	if c == nil {
		return nil
	}
	found := findings.New(c.value)
	c.apply(found, c.value, settings, isGiven)
	return found.Diagnostics().Err()
}

func (c *Config) apply(found *findings.Collector, object *tree.Value, settings Settings, isGiven func(string) bool) {
	for _, field := range object.Fields() {
		found.Push(diag.Key(field.Key))
		switch why, setting := flagsOnly[field.Key], settings[field.Key]; {
		case why != "" && object == c.value:
			found.Errorf(diag.CodeUnknownField, "can only be a flag, since %s", why).AtKey()
		case setting == nil && object == c.value:
			found.Errorf(diag.CodeUnknownField, "unknown key; the keys are the long names of flags").AtKey().Suggest(suggest.Closest(field.Key, maps.Keys(settings)))
		case setting == nil:
			found.Errorf(diag.CodeUnknownField, "a cluster has no such key").AtKey().Suggest(suggest.Closest(field.Key, maps.Keys(settings)))
		case !field.Value.IsNull():
			c.set(found, setting, field, isGiven(field.Key))
		}
		found.Pop()
	}
}

func (c *Config) set(found *findings.Collector, setting any, field tree.Field, isGiven bool) {
	value := field.Value
	switch setting := setting.(type) {
	case *bool:
		if value.Kind() != tree.Bool {
			found.Errorf(diag.CodeType, "is %s, but must be true or false", value.Describe())
		} else if !isGiven {
			*setting = value.IsTrue()
		}
	case *string:
		if value.Kind() != tree.String && value.Kind() != tree.Number {
			found.Errorf(diag.CodeType, "is %s, but must be a string", value.Describe())
		} else if !isGiven {
			*setting = c.resolved(field.Key, value.Literal())
		}
	case *[]string:
		items := value.Items()
		if value.Kind() != tree.List {
			items = []*tree.Value{value}
		}
		var texts []string
		for _, item := range items {
			if item.Text() == "" {
				found.Errorf(diag.CodeType, "has %s, but must be a list of strings that are not empty", item.Describe())
			}
			texts = append(texts, c.resolved(field.Key, item.Text()))
		}
		*setting = slices.Concat(texts, *setting)
	case *[]Cluster:
		if value.Kind() != tree.List {
			found.Errorf(diag.CodeType, "is %s, but must be a list of clusters", value.Describe())
		}
		for i, item := range value.Items() {
			found.Push(diag.Index(i))
			*setting = append(*setting, c.cluster(found, item, *setting))
			found.Pop()
		}
	}
}

func (c *Config) cluster(found *findings.Collector, item *tree.Value, earlier []Cluster) (cluster Cluster) {
	c.apply(found, item, Settings{"name": &cluster.Name, "paths": &cluster.Paths, "values": &cluster.Values,
		"kubernetes-version": &cluster.KubernetesVersion, "feature-gates": &cluster.FeatureGates}, func(string) bool { return false })
	if cluster.Name == "" || len(cluster.Paths) == 0 {
		found.Errorf(diag.CodeRequired, "a cluster needs a name and paths")
	} else if slices.ContainsFunc(earlier, func(other Cluster) bool { return other.Name == cluster.Name }) {
		found.Errorf(diag.CodeValue, "another cluster is named %s too", tree.Quote(cluster.Name))
	}
	return cluster
}

func (c *Config) resolved(key, text string) string {
	if slices.Contains(pathKeys, key) && !filepath.IsAbs(text) {
		return filepath.Join(c.Folder, filepath.FromSlash(text))
	}
	return text
}
