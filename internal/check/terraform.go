package check

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/terraform"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// terraformSources holds the evaluated modules of a run.
type terraformSources struct {
	loader    *terraform.Loader
	resources map[*input][]*terraform.Resource
	// broken holds the syntax error of a file of code or of variables.
	broken map[*input]diag.List

	secretLines map[diag.Position]bool
	mutex       sync.Mutex // guards excerpters
	excerpters  map[string]*excerpter
	// firmErrors maps a firmQuestion to a func() map[errorKey]bool.
	firmErrors sync.Map
}

func isTerraform(name string) bool { return terraform.IsSource(name) }

func (t *terraformSources) isBroken(file *input) bool { return t != nil && t.broken[file] != nil }

// loadTerraform evaluates the modules among the inputs, sets aside the files
// that they read, and adds their CRDs to the schemas. The files of the modules
// that a folder calls become inputs too.
func (r *Run) loadTerraform(schemas *load.Catalog) error {
	options := terraform.Options{VarFiles: r.options.VarFiles, Names: map[string]string{}}
	files := terraformFiles{byPath: map[string]*input{}, walked: map[string]bool{}, exclude: r.options.Exclude}
	var dirs []string
	for _, file := range r.inputs {
		files.byPath[file.absolute], options.Names[file.absolute] = file, file.name
		switch dir := filepath.Dir(file.absolute); {
		case !isTerraform(file.name) || file.ignored != "":
		case file.absolute == "":
			file.ignored = "is Terraform code that is not a file in a module's folder"
		default:
			dirs, options.Absolute = append(dirs, dir), options.Absolute || filepath.IsAbs(file.name)
			if !file.named {
				files.walked[dir] = true
			}
		}
	}
	if len(dirs) == 0 && len(options.VarFiles) == 0 {
		return nil
	}
	loader, err := terraform.NewLoader(options)
	if err != nil {
		return err
	}
	slices.Sort(dirs)
	roots := loader.Load(slices.Compact(dirs))
	t := &terraformSources{loader: loader, resources: map[*input][]*terraform.Resource{}, broken: map[*input]diag.List{},
		secretLines: loader.SecretLines(), excerpters: map[string]*excerpter{}}
	files.loader, r.terraform = loader, t
	crdFiles := map[string]bool{}
	for _, root := range roots {
		for _, resource := range root.Resources {
			for _, value := range resource.Values {
				if schemas.AddValue(value) {
					crdFiles[value.Get("kind").Pos().Position().File] = true
				}
				t.noteSecrets(value)
			}
			if file := files.reporting(resource.File, files.walked[root.Dir]); file != nil {
				t.resources[file] = append(t.resources[file], resource)
			}
		}
	}
	broken := loader.Broken()
	for _, absolute := range slices.Sorted(maps.Keys(broken)) {
		if file := files.reporting(absolute, len(files.walked) > 0); file != nil {
			t.broken[file] = diag.List{broken[absolute]}
		}
	}
	_, _ = schemas.Add(files.setAsideRead(crdFiles)) // a fallback's faults are not the catalog's to report
	r.inputs = append(r.inputs, files.added...)
	slices.SortStableFunc(r.inputs, func(a, b *input) int { return strings.Compare(filepath.ToSlash(a.name), filepath.ToSlash(b.name)) })
	return nil
}

// terraformFiles relates the files of modules to the inputs of a run.
type terraformFiles struct {
	loader  *terraform.Loader
	exclude []Glob
	byPath  map[string]*input
	// walked holds the folders that were given whole.
	walked map[string]bool
	added  []*input
}

// reporting returns the input under which a file's results go, or nil if they are not wanted.
func (f *terraformFiles) reporting(absolute string, mayAdd bool) *input {
	if file := f.byPath[absolute]; file != nil || !mayAdd {
		return file
	}
	for dir := absolute; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if excluded := f.byPath[dir]; excluded != nil && excluded.ignored != "" {
			return nil
		}
	}
	if slices.ContainsFunc(f.exclude, func(glob Glob) bool { return glob.coversNamed(absolute) }) {
		return nil
	}
	file := pathInput(f.loader.Name(absolute), absolute, false)
	f.byPath[absolute], f.added = file, append(f.added, file)
	return file
}

// setAsideRead keeps the files that modules read from being checked raw, and
// returns those whose CRDs no resource has supplied.
func (f *terraformFiles) setAsideRead(crdFiles map[string]bool) []load.File {
	var sources []load.File
	for _, absolute := range f.loader.Read() {
		if file := f.byPath[absolute]; file != nil && file.ignored == "" && !isTerraform(file.name) {
			file.ignored = "is read by a Terraform module, and checked only through it"
		}
		name := f.loader.Name(absolute)
		if text := f.loader.Text(name); !crdFiles[name] && strings.Contains(text, "CustomResourceDefinition") {
			sources = append(sources, load.File{Name: name, Fallback: true,
				Read: func(*yamljson.Buffer) ([]byte, error) { return yamljson.Text([]byte(text)) }})
		}
	}
	return sources
}

// noteSecrets keeps a Secret's lines out of other resources' excerpts too.
func (t *terraformSources) noteSecrets(resource *tree.Value) {
	if resource = conform.Conceal(resource); !resource.IsSensitive() {
		return
	}
	resource.Rewrite(func(part *tree.Value) *tree.Value {
		if place := part.Pos().Position(); part.IsSensitive() && part.Len() == 0 {
			t.secretLines[diag.Position{File: place.File, Line: place.Line}] = true
		}
		return part
	})
}

// secretWords tell code that cannot be parsed, and may hold a secret, by its look.
var secretWords = lazyRegexp(`(?i)secret|sensitive|passw|token|stringData`)

func (t *terraformSources) addExcerpts(result *Result) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for i, found := range result.Diagnostics {
		name := found.Position.File
		if t.secretLines[diag.Position{File: name, Line: found.Position.Line}] {
			continue
		}
		if t.excerpters[name] == nil {
			t.excerpters[name] = &excerpter{text: []byte(t.loader.Text(name)), start: tree.Pos{Line: 1, Column: 1}}
		}
		result.Diagnostics[i].Excerpt = t.excerpters[name].at(found.Position)
	}
}

// resourcesPerJob is the number of resources that is worth a hand-over to another core.
const resourcesPerJob = 16

// divideTerraform submits the jobs that judge a file's resources, in order.
func (r *Run) divideTerraform(file *input, submit func(func() []Result)) {
	for _, problem := range r.terraform.broken[file] {
		submit(func() []Result { return []Result{r.brokenResult(problem)} })
	}
	resources := r.terraform.resources[file]
	slices.SortStableFunc(resources, func(a, b *terraform.Resource) int {
		return cmp.Or(cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Column, b.Pos.Column))
	})
	for batch := range slices.Chunk(resources, resourcesPerJob) {
		submit(func() []Result {
			results := make([]Result, len(batch))
			for i, resource := range batch {
				results[i] = r.judgeTerraform(resource, file)
				if len(results[i].Diagnostics) > 0 && !resource.Sensitive && !slices.ContainsFunc(resource.Values, conform.IsSecret) {
					r.terraform.addExcerpts(&results[i])
				}
			}
			return results
		})
	}
}

func (r *Run) brokenResult(problem diag.Diagnostic) Result {
	name := problem.Position.File
	result := Result{File: name, Line: problem.Position.Line}
	if r.settle(&result, diag.List{problem}); result.Status == Valid {
		result.Status, result.Reason = Skipped, "it cannot be parsed"
	}
	if isTerraform(name) && !secretWords().MatchString(r.terraform.loader.Text(name)) {
		r.terraform.addExcerpts(&result)
	}
	return result
}

// isPlan reports whether a parsed document is the output of "terraform show -json".
func isPlan(document *tree.Value) bool { return terraform.IsPlan(document) }

// planResults has no excerpts, since a plan is one line with every secret on it.
func (r *Run) planResults(file *input, plan *tree.Value) []Result {
	var results []Result
	for _, resource := range terraform.Planned(plan) {
		results = append(results, r.judgeTerraform(resource, file))
	}
	return results
}
