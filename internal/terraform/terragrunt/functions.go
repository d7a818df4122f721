package terragrunt

import (
	"path/filepath"

	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Call applies one of Terragrunt's own functions. It returns nil for any other, and for one that cannot be answered offline.
func (c *configuration) Call(budget *limits.Budget, name string, args []*partial.Value, pos tree.Pos) *partial.Value {
	if name == "get_env" && len(args) == 2 { // the default is checked, and not relied on
		return partial.Unknown(pos, partial.Because(pos, "the environment is not read")).WithBranches(args[1])
	}
	first := ""
	if len(args) > 0 {
		if first = args[0].Text(); !args[0].IsText() || args[0].IsSensitive() {
			return nil
		}
	}
	var path string
	switch name {
	case "read_terragrunt_config":
		return c.readConfig(budget, absolute(c.dir, first), args, pos)
	case "find_in_parent_folders":
		return c.findAbove(first, args, pos)
	case "get_terragrunt_dir":
		path = c.dir
	case "get_original_terragrunt_dir":
		path = c.run.dir
	case "get_parent_terragrunt_dir":
		path = c.includedDir(first)
	case "path_relative_to_include":
		path = relative(c.includedDir(first), c.dir)
	case "path_relative_from_include":
		path = relative(c.dir, c.includedDir(first))
	case "get_repo_root":
		path = c.repository()
	case "get_path_from_repo_root":
		path = relative(c.repository(), c.dir)
	case "get_path_to_repo_root":
		path = relative(c.dir, c.repository())
	}
	if path == "" {
		return nil
	}
	return partial.String(filepath.ToSlash(path), pos)
}

// relative returns "" if either folder is not known.
func relative(from, to string) string {
	path, _ := filepath.Rel(from, to)
	return path
}

// includedDir returns the folder of an included file: in that file its own, and else that of the include with a name, or of the only one.
func (c *configuration) includedDir(name string) string {
	if c.isIncluded || len(blocksOf(c.body, "include")) == 0 {
		return filepath.Dir(c.path)
	}
	for _, each := range c.included {
		if each.configuration != nil && (each.name == name || len(c.included) == 1) {
			return filepath.Dir(each.path)
		}
	}
	return ""
}

// repository returns the root of git's work tree, or "".
func (c *configuration) repository() string {
	for dir := c.dir; ; dir = filepath.Dir(dir) {
		if c.run.loader.Store.FS.IsRepository(dir) {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

func (c *configuration) findAbove(name string, args []*partial.Value, pos tree.Pos) *partial.Value {
	if name == "" {
		name = FileName
	}
	for dir := c.dir; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		if _, err := c.run.loader.Store.FS.Stat(filepath.Join(dir, name)); err == nil {
			return partial.String(filepath.ToSlash(filepath.Join(dir, name)), pos)
		}
	}
	if len(args) == 2 {
		return args[1]
	}
	why := partial.Because(pos, "no folder above the unit has %s", tree.Quote(name))
	why.MissingFile = true
	return partial.Failure(pos, why)
}

func (c *configuration) readConfig(budget *limits.Budget, path string, args []*partial.Value, pos tree.Pos) *partial.Value {
	store := c.run.loader.Store
	if store.FS.IsDir(path) {
		path = filepath.Join(path, FileName)
	}
	v, started := c.run.read[path]
	switch exists := store.FS.IsFile(path); {
	case v != nil:
		return v
	case !exists && len(args) == 2:
		return args[1]
	case !exists:
		return partial.Failf(pos, "%s is not there", store.Name(path))
	case started:
		return partial.Failf(pos, "%s reads itself", store.Name(path))
	}
	c.run.read[path] = nil
	v = partial.Unknown(pos, partial.Because(pos, "%s cannot be read", store.Name(path)))
	if other := c.run.open(path, filepath.Dir(path)); other != nil {
		other.includes(budget)
		v = other.exposed(budget, pos)
	}
	c.run.read[path] = v
	return v
}
