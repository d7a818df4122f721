package terragrunt

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/terraform/expr"
	"github.com/morphcheck/morphcheck/internal/terraform/funcs"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A unitRun is the evaluation of one unit.
type unitRun struct {
	*reader
	dir string
	// evaluators are by folder, where the paths in a file start.
	evaluators map[string]*expr.Evaluator
	// read holds the results of read_terragrunt_config by path, and nil for one that is being read.
	read map[string]*partial.Value
	// problem is the first include that is not there.
	problem *partial.Cause
}

// A configuration is one file as one unit sees it. It implements expr.Scope.
type configuration struct {
	run  *unitRun
	path string
	body *hclsyntax.Body
	// dir is what get_terragrunt_dir gives: for an included file, the folder of the one that includes it.
	dir        string
	isIncluded bool

	written map[string]*hclsyntax.Attribute
	// locals holds nil for one that is being evaluated.
	locals   map[string]*partial.Value
	included []include
	started  bool
}

// An include has no configuration if its file cannot be read.
type include struct {
	name, strategy string
	pos            tree.Pos
	*configuration
}

// open returns nil for a file that cannot be parsed.
func (u *unitRun) open(path, dir string) *configuration {
	body := u.body(path)
	if body == nil {
		return nil
	}
	c := &configuration{run: u, path: path, body: body, dir: dir, written: map[string]*hclsyntax.Attribute{}, locals: map[string]*partial.Value{}}
	for _, block := range blocksOf(body, "locals") {
		for name, attribute := range block.Body.Attributes {
			c.written[name] = attribute
		}
	}
	return c
}

func blocksOf(body *hclsyntax.Body, blockType string) []*hclsyntax.Block {
	return slices.DeleteFunc(slices.Clone(body.Blocks), func(b *hclsyntax.Block) bool { return b.Type != blockType })
}

func (c *configuration) pos(r hcl.Range) tree.Pos { return c.run.loader.Parser.Pos(r) }

// argument evaluates an attribute of a body, which is null if it is not set.
func (c *configuration) argument(budget *limits.Budget, body *hclsyntax.Body, name string) *partial.Value {
	if attribute := body.Attributes[name]; attribute != nil {
		return c.eval(budget, attribute.Expr)
	}
	return partial.Null(c.pos(body.SrcRange))
}

func (c *configuration) eval(budget *limits.Budget, written hclsyntax.Expression) *partial.Value {
	dir, loader := filepath.Dir(c.path), c.run.loader
	if c.run.evaluators[dir] == nil {
		c.run.evaluators[dir] = expr.NewEvaluator(loader.Parser, loader.Store.Folder(dir))
		c.run.evaluators[dir].StartHiding()
	}
	return c.run.evaluators[dir].Env(c).Eval(budget, written).Bound()
}

// includes returns the files that it includes. Terragrunt allows one level.
func (c *configuration) includes(budget *limits.Budget) []include {
	if c.started || c.isIncluded {
		return c.included
	}
	c.started = true
	for _, block := range blocksOf(c.body, "include") {
		each := include{name: strings.Join(block.Labels, ""), strategy: c.argument(budget, block.Body, "merge_strategy").Text(), pos: c.pos(block.DefRange())}
		written := c.argument(budget, block.Body, "path")
		switch path := absolute(c.dir, written.Text()); {
		case written.IsText() && c.run.loader.Store.FS.IsFile(path):
			if c.run.shared[path] = c.run.shared[path] || path != c.path; path != c.path {
				each.configuration = c.run.open(path, c.dir)
			}
			if each.configuration != nil {
				each.isIncluded = true
			}
		case written.IsText() || written.Cause() != nil && written.Cause().MissingFile:
			c.run.problem = partial.MoreSevere(c.run.problem,
				partial.Because(each.pos, "the file to include is not there, so the inputs that it may give are unknown").WithSeverity(diag.Warning))
		}
		c.included = append(c.included, each)
	}
	return c.included
}

func absolute(dir, path string) string {
	if path = filepath.FromSlash(path); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// mergedConfigs returns the included files whose settings count.
func mergedConfigs(includes []include) (merged []*configuration) {
	for _, each := range includes {
		if each.configuration != nil && each.strategy != "no_merge" {
			merged = append(merged, each.configuration)
		}
	}
	return merged
}

// mergedInputs lays its own inputs over those of the files that it includes, of which the last comes first.
func (c *configuration) mergedInputs(budget *limits.Budget) *partial.Value {
	inputs := c.argument(budget, c.body, "inputs")
	for _, each := range slices.Backward(c.includes(budget)) {
		parent := partial.Unknown(each.pos, partial.Because(each.pos, "the included file cannot be read"))
		if each.configuration != nil {
			parent = each.argument(budget, each.body, "inputs")
		}
		switch each.strategy {
		case "no_merge":
		case "deep":
			inputs = mergeDeep(budget, parent, inputs)
		default:
			inputs = funcs.Merge(budget, inputs.Pos(), parent, inputs)
		}
	}
	return inputs
}

// mergeDeep merges maps and joins lists. An unknown may be either, so what it is merged with is not certain.
func mergeDeep(budget *limits.Budget, parent, child *partial.Value) *partial.Value {
	switch {
	case !budget.Spend(1 + parent.Len() + child.Len()):
		return partial.OverBudget(budget, child.Pos())
	case child.IsNull():
		return parent
	case parent.Kind() == tree.List && child.Kind() == tree.List:
		return partial.List(slices.Concat(parent.Items(), child.Items()), child.Pos())
	case parent.IsUnknown() && child.Kind() == tree.List:
		return partial.List(slices.Concat(parent.Flattened(), child.Items()), child.Pos())
	case child.Kind() != tree.Object || parent.Kind() != tree.Object && !parent.IsUnknown():
		return child
	}
	fields := slices.Clone(child.Fields())
	for i, f := range fields {
		if above := parent.Field(f.Key); above != nil && !f.Value.IsOptional() {
			fields[i].Value = mergeDeep(budget, above.Current(), f.Value)
		} else if parent.IsUnknown() || parent.IsOpen() {
			fields[i].Value = mergeDeep(budget, partial.UnknownFrom(parent.Pos(), parent), f.Value)
		}
	}
	return funcs.Merge(budget, child.Pos(), parent, partial.Object(fields, child.Pos()))
}

// source is null if the file sets none.
func (c *configuration) source(budget *limits.Budget) *partial.Value {
	for _, block := range blocksOf(c.body, "terraform") {
		return c.argument(budget, block.Body, "source")
	}
	return partial.Null(tree.Pos{})
}

// varFiles returns the files of variables that extra_arguments pass and that exist.
func (c *configuration) varFiles(budget *limits.Budget) (paths []string) {
	for _, settings := range blocksOf(c.body, "terraform") {
		for _, extra := range blocksOf(settings.Body, "extra_arguments") {
			for _, name := range [...]string{"arguments", "required_var_files", "optional_var_files"} {
				for _, item := range c.argument(budget, extra.Body, name).Items() {
					path, isFlag := strings.CutPrefix(item.Text(), "-var-file=")
					if path = absolute(c.dir, path); item.IsText() && (isFlag || name != "arguments") && c.run.loader.Store.FS.IsFile(path) {
						paths = append(paths, path)
					}
				}
			}
		}
	}
	return paths
}

// exposed returns the file as another reads it. Its parts that are not read here are unknown.
func (c *configuration) exposed(budget *limits.Budget, pos tree.Pos) *partial.Value {
	var locals []partial.Field
	for _, name := range slices.Sorted(maps.Keys(c.written)) {
		locals = append(locals, partial.Field{Key: name, Pos: c.pos(c.written[name].NameRange), Value: c.local(budget, name, pos)})
	}
	return partial.Object([]partial.Field{
		{Key: "locals", Pos: pos, Value: partial.Object(locals, pos)},
		{Key: "inputs", Pos: pos, Value: c.mergedInputs(budget)},
		partial.OtherFields(pos, partial.Because(pos, "only the locals and inputs of another file are read")),
	}, pos)
}

func (c *configuration) local(budget *limits.Budget, name string, pos tree.Pos) *partial.Value {
	v, started := c.locals[name]
	switch {
	case v != nil:
		return v
	case started:
		return partial.Unknown(pos, partial.Because(pos, "local.%s depends on itself", name).WithSeverity(diag.Error))
	case c.written[name] == nil:
		return partial.Failf(pos, "local.%s is not declared", name)
	}
	c.locals[name] = nil
	c.locals[name] = c.eval(budget, c.written[name].Expr)
	return c.locals[name]
}

func (c *configuration) Reference(budget *limits.Budget, traversal hcl.Traversal, pos tree.Pos) (*partial.Value, hcl.Traversal) {
	root := traversal.RootName()
	if root == "local" && len(traversal) > 1 {
		return c.local(budget, config.StepName(traversal[1]), pos), traversal[2:]
	}
	for _, each := range c.included {
		switch {
		case root != "include" || each.configuration == nil:
		case each.name == "":
			return each.exposed(budget, pos), traversal[1:]
		case len(traversal) > 1 && each.name == config.StepName(traversal[1]):
			return each.exposed(budget, pos), traversal[2:]
		}
	}
	name, rest := config.SplitReference(traversal)
	return partial.Unknown(pos, partial.Because(pos, "%s is not known offline", name)).WithSymbol(c.path + ":" + name), rest
}

func (c *configuration) ReadFile(budget *limits.Budget, name string, _ hclsyntax.Expression, pos tree.Pos) *partial.Value {
	folder := c.run.loader.Store.Folder(filepath.Dir(c.path))
	return folder.ReadText(budget, name, false, pos)
}

func (c *configuration) ProviderType(localName string) string { return localName }
