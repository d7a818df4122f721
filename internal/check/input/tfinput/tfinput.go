// Package tfinput is the input for Terraform: the modules among the files of a
// run, and plans and states. Package terraform evaluates them; this one relates
// its files to those of the run, and gives one verdict on all that an instance may be.
package tfinput

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/check/input"
	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/terraform"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// resourcesPerBatch is the number of resources that is worth a hand-over to another core.
const resourcesPerBatch = 16

// Input evaluates modules.
type Input struct {
	// VarFiles give values to the variables of root modules.
	VarFiles []string

	loader    *terraform.Loader
	lines     *source.Lines
	resources map[*input.File][]*terraform.Resource
	// broken holds the syntax error of a file of code or of variables.
	broken map[*input.File]diag.List
	// firmErrors maps a firmQuestion to a func() map[errorKey]bool.
	firmErrors sync.Map
}

// IsCode reports whether a file's name is that of Terraform code.
func IsCode(name string) bool { return terraform.IsSource(name) }

// Claim evaluates the modules among the files, and sets aside the files that
// they read. The files of the modules that a folder calls become part of the run.
func (in *Input) Claim(files *input.Files, schemas *load.Catalog) error {
	options := terraform.Options{VarFiles: in.VarFiles, Names: map[string]string{}}
	walked := map[string]bool{} // the folders that were given whole
	var dirs []string
	for file := range files.Unclaimed() {
		switch dir := filepath.Dir(file.Absolute); {
		case !IsCode(file.Name):
		case file.Absolute == "":
			file.Ignored = "is Terraform code that is not a file in a module's folder"
		default:
			file.Owner = in
			dirs, options.Absolute = append(dirs, dir), options.Absolute || filepath.IsAbs(file.Name)
			if !file.Named {
				walked[dir] = true
			}
		}
	}
	if len(dirs) == 0 && len(in.VarFiles) == 0 {
		return nil
	}
	for _, file := range files.Sorted() {
		options.Names[file.Absolute] = file.Name
	}
	var err error
	if in.loader, err = terraform.NewLoader(options); err != nil {
		return err
	}
	slices.Sort(dirs)
	roots := in.loader.Load(slices.Compact(dirs))
	in.resources, in.broken = map[*input.File][]*terraform.Resource{}, map[*input.File]diag.List{}
	in.lines = source.NewLines(func(name string) []byte { return []byte(in.loader.Text(name)) })
	for line := range in.loader.SecretLines() {
		in.lines.Hide(line.File, line.Line, line.Line)
	}
	crdFiles := map[string]bool{}
	for _, root := range roots {
		for _, resource := range root.Resources {
			for _, value := range resource.Values {
				if schemas.AddValue(value) {
					crdFiles[value.Get("kind").Pos().Position().File] = true
				}
				in.lines.HideSecrets(value)
			}
			if file := in.reporting(files, resource.File, walked[root.Dir]); file != nil {
				in.resources[file] = append(in.resources[file], resource)
			}
		}
	}
	broken := in.loader.Broken()
	for _, absolute := range slices.Sorted(maps.Keys(broken)) {
		if file := in.reporting(files, absolute, len(walked) > 0); file != nil {
			in.broken[file] = diag.List{broken[absolute]}
		}
	}
	_, _ = schemas.Add(in.setAsideRead(files, crdFiles)) // a fallback's faults are not the catalog's to report
	return nil
}

// reporting claims the file under which results go, or returns nil if they are not wanted.
func (in *Input) reporting(files *input.Files, absolute string, mayAdd bool) *input.File {
	file := files.At(absolute)
	if file == nil && mayAdd {
		file = files.Add(in.loader.Name(absolute), absolute)
	}
	if file != nil && file.IsUnclaimed() {
		file.Owner = in
	}
	return file
}

// setAsideRead keeps the files that modules read from being checked raw, and
// returns those whose CRDs no resource has supplied.
func (in *Input) setAsideRead(files *input.Files, crdFiles map[string]bool) []load.File {
	var sources []load.File
	for _, absolute := range in.loader.Read() {
		if file := files.At(absolute); file != nil && file.IsUnclaimed() {
			file.Ignored = "is read by a Terraform module, and checked only through it"
		}
		name := in.loader.Name(absolute)
		if text := in.loader.Text(name); !crdFiles[name] && strings.Contains(text, "CustomResourceDefinition") {
			sources = append(sources, load.File{Name: name, Fallback: true,
				Read: func(*yamljson.Buffer) ([]byte, error) { return yamljson.Text([]byte(text)) }})
		}
	}
	return sources
}

// Split submits a file's syntax error, or its resources in order.
func (in *Input) Split(file *input.File, submit func(input.Batch)) error {
	for _, problem := range in.broken[file] {
		submit(func() []input.Resource { return []input.Resource{in.unparsed(problem)} })
	}
	resources := in.resources[file]
	slices.SortStableFunc(resources, func(a, b *terraform.Resource) int {
		return cmp.Or(cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Column, b.Pos.Column))
	})
	for batch := range slices.Chunk(resources, resourcesPerBatch) {
		submit(func() []input.Resource { return in.convert(batch) })
	}
	return nil
}

func (in *Input) unparsed(problem diag.Diagnostic) input.Resource {
	name := problem.Position.File
	return input.Resource{Pos: tree.Pos{File: &name, Line: int32(problem.Position.Line)}, Found: diag.List{problem}, Lines: in.lines,
		Excerpts: func() *source.Lines {
			if !IsCode(name) || source.CodeLooksSecret([]byte(in.loader.Text(name))) {
				return nil
			}
			return in.lines
		}}
}

func (in *Input) convert(resources []*terraform.Resource) []input.Resource {
	converted := make([]input.Resource, len(resources))
	for i, resource := range resources {
		converted[i] = input.Resource{Pos: resource.Pos, Address: resource.Address, Lines: in.lines,
			Decide: func(judge input.Judge) input.Verdict { return decider{in, judge}.decide(resource) }}
		if len(resource.Values) == 1 {
			converted[i].Value = resource.Values[0]
		}
		if !resource.Sensitive && !slices.ContainsFunc(resource.Values, source.IsSecret) {
			converted[i].Excerpts = func() *source.Lines { return in.lines }
		}
	}
	return converted
}

// Planned returns the resources of a document if it is the output of "terraform
// show -json". They have no excerpts, since a plan is one line with every secret on it.
func (in *Input) Planned(document *tree.Value) ([]input.Resource, bool) {
	if !terraform.IsPlan(document) {
		return nil, false
	}
	return in.convert(terraform.Planned(document)), true
}
