package kustomize

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A role is what the entries of one of a kustomization's lists are.
type role uint8

const (
	resourceRole role = iota
	componentRole
	generatorRole
	patchRole
	// pluginRole is that of the configuration of a plugin, which may be one of kustomize's own.
	pluginRole
	settingRole
)

// lists are in the order in which kustomize applies them.
var lists = [...]struct {
	key  string
	role role
}{
	{"resources", resourceRole}, {"bases", resourceRole}, {"configurations", settingRole}, {"crds", settingRole},
	{"configMapGenerator", generatorRole}, {"secretGenerator", generatorRole}, {"generators", pluginRole},
	{"components", componentRole}, {"patchesStrategicMerge", patchRole}, {"patches", patchRole}, {"patchesJson6902", patchRole},
	{"replicas", settingRole}, {"images", settingRole}, {"replacements", settingRole},
	{"transformers", pluginRole}, {"validators", pluginRole}, {"vars", settingRole},
}

// entry is an item of one of a kustomization's lists.
type entry struct {
	role  role
	key   string
	value *tree.Value
	// It names a folder, or has a body of resources, patches or plugins, or neither.
	child *kustomization
	body  *file
	// inputs are the other files that it reads, by the text that names each.
	inputs []namedFile
	// mark is set on a generator.
	mark string
}

type namedFile struct {
	name *tree.Value
	*file
}

func (e *entry) files() []*file {
	var all []*file
	if e.body != nil && e.body.path != "" {
		all = append(all, e.body)
	}
	for _, read := range e.inputs {
		all = append(all, read.file)
	}
	return all
}

// remote matches all that kustomize would fetch or clone.
var remote = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i)(git::|https?:|(ssh|file)://|[a-z][a-z0-9-]*@.*[/:]|github\.com[/:])`)
})

// list looks up all that a kustomization names.
func (p *project) list(k *kustomization) {
	if k.value.Get("helmCharts").Len()+k.value.Get("helmChartInflationGenerator").Len() > 0 {
		k.needs = "a Helm chart"
	}
	if path := k.value.Dig("openapi", "path"); path != nil {
		k.entries = append(k.entries, &entry{role: settingRole, value: path})
		p.addInput(k, k.entries[0], path, path.Text())
	}
	for _, list := range lists {
		for _, item := range k.value.Get(list.key).Items() {
			e := &entry{role: list.role, key: list.key, value: item}
			k.entries = append(k.entries, e)
			p.lookUp(k, e)
		}
	}
}

func (p *project) lookUp(k *kustomization, e *entry) {
	text := e.value.Text()
	isInline := (strings.Contains(text, "\n") || strings.HasPrefix(text, "{")) && !remote().MatchString(text)
	switch {
	case e.role == generatorRole:
		e.mark = p.newMark()
		p.addInputs(k, e, e.value)
	case e.role == settingRole && text != "":
		p.addInput(k, e, e.value, text)
	case e.role == settingRole:
		p.addInputs(k, e, e.value)
	case isInline && (e.role == patchRole || e.role == pluginRole):
		e.body = p.inline(k.file, e.value)
	case e.role != patchRole:
		p.addFileOrFolder(k, e)
	case e.value.Kind() != tree.Object:
		e.body = p.listedFile(k, e.value, text, "patch")
	case e.value.Get("path") != nil:
		e.body = p.listedFile(k, e.value.Get("path"), e.value.Get("path").Text(), "patch")
	case e.value.Get("patch") != nil:
		e.body = p.inline(k.file, e.value.Get("patch"))
	}
	if e.role == pluginRole {
		p.addPlugins(k, e, e, map[*kustomization]bool{})
	}
}

func (p *project) addFileOrFolder(k *kustomization, e *entry) {
	name := e.value.Text()
	path := join(k.folder, name)
	if !p.fs.IsDir(path) || name == "" || remote().MatchString(name) {
		if e.body = p.listedFile(k, e.value, name, "base"); e.body != nil && e.role == componentRole {
			k.refuse(e.value.Pos(), tree.Quote(name)+" is a file, but a component is a folder", "")
		}
		return
	}
	switch e.child = p.kustomizationIn(p.resolve(path)); {
	case e.child == nil:
		k.refuse(e.value.Pos(), "the folder "+tree.Quote(name)+" has no kustomization", "list its files, or give it a kustomization.yaml")
	case e.child.isComponent() && e.role != componentRole:
		k.refuse(e.value.Pos(), tree.Quote(name)+" is a Component", "list it under components")
	case !e.child.isComponent() && e.role == componentRole && len(e.child.faults) == 0:
		k.refuse(e.value.Pos(), tree.Quote(name)+" is no Component", "list it under resources, or give it the kind Component")
	}
}

// addPlugins looks at the plugins that from configures, for an entry of k.
func (p *project) addPlugins(k *kustomization, e, from *entry, seen map[*kustomization]bool) {
	if child := from.child; child != nil && !seen[child] {
		seen[child] = true
		if child.value.Without("apiVersion", "kind", "metadata", "resources", "bases").Len() > 0 {
			k.needs = cmp.Or(k.needs, "plugins that another kustomization rewrites")
		}
		for _, inner := range child.entries {
			p.addPlugins(k, e, inner, seen)
		}
	}
	if from.body == nil {
		return
	}
	for _, config := range from.body.read().parts {
		switch kind := config.value.Get("kind").Text(); {
		case kind == "HelmChartInflationGenerator":
			k.needs = cmp.Or(k.needs, "a Helm chart")
		case config.value.Get("apiVersion").Text() != "builtin" && kind != "":
			k.needs = cmp.Or(k.needs, "the plugin "+tree.Quote(kind))
		case kind != "":
			p.addInputs(k, e, config.value)
		}
	}
}

// addInputs finds the files that a generator, a replacement or one of kustomize's own plugins reads.
func (p *project) addInputs(k *kustomization, e *entry, config *tree.Value) {
	for _, field := range config.Fields() {
		is := func(keys ...string) bool {
			return slices.ContainsFunc(keys, func(key string) bool { return strings.EqualFold(key, field.Key) })
		}
		for _, item := range append([]*tree.Value{field.Value}, field.Value.Items()...) {
			switch name := item.Text(); {
			case is("replacements"):
				p.addInputs(k, e, item)
			case name == "":
			case is("files"):
				p.addInput(k, e, item, name[strings.IndexByte(name, '=')+1:])
			case is("path", "envs", "env", "targetFilePath"), is("paths") && (!strings.Contains(name, "\n") || remote().MatchString(name)):
				p.addInput(k, e, item, name)
			}
		}
	}
}

func (p *project) addInput(k *kustomization, e *entry, written *tree.Value, name string) {
	if f := p.listedFile(k, written, name, "file"); f != nil {
		e.inputs = append(e.inputs, namedFile{written, f})
	}
}

// listedFile returns the file of a name, or records in k why there is none.
func (p *project) listedFile(k *kustomization, written *tree.Value, name, noun string) *file {
	if remote().MatchString(name) {
		k.needs = cmp.Or(k.needs, "the remote "+noun+" "+withoutCredentials(name))
		return nil
	}
	if written.Kind() != tree.String {
		return nil // reading the kustomization has reported it
	}
	path := join(k.folder, name)
	switch info, err := p.fs.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		k.refuse(written.Pos(), tree.Quote(name)+" does not exist", "")
		k.faults[len(k.faults)-1].Suggestion = p.similarName(path, name)
	case err != nil:
		k.refuse(written.Pos(), "cannot read "+tree.Quote(name)+": "+source.Cause(err).Error(), "")
	case !info.Mode().IsRegular():
		k.refuse(written.Pos(), tree.Quote(name)+" is not a regular file", "")
	default:
		f := p.file(path)
		if isWithin(f.target, k.folder) {
			return f
		}
		// Or a pull request could make a diff show any file of the machine that checks it.
		if repository, _ := p.climb(k.folder); repository != "" && !isWithin(f.target, repository) {
			k.refuse(written.Pos(), tree.Quote(name)+" is outside the repository", "")
			return nil
		}
		found := fault(written.Pos(), tree.Quote(name)+" is not in or below the kustomization's folder")
		found.Help = "list a folder that has a kustomization, or build with --load-restrictor LoadRestrictionsNone"
		k.outside = append(k.outside, *found)
		return f
	}
	return nil
}

func (p *project) similarName(path, written string) string {
	listing, _ := p.fs.ReadDir(filepath.Dir(path)) // a folder that is missing has nothing to suggest
	closest := suggest.Closest(filepath.Base(path), func(yield func(string) bool) {
		for _, entry := range listing {
			if !yield(entry.Name()) {
				return
			}
		}
	})
	if folder, found := strings.CutSuffix(strings.TrimSuffix(written, "/"), filepath.Base(path)); found && closest != "" {
		return folder + closest
	}
	return ""
}

func join(folder, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(folder, filepath.FromSlash(name))
}

// withoutCredentials drops the user and the query of an address, where tokens are put.
func withoutCredentials(address string) string {
	const shownLength = 200
	address, _, _ = strings.Cut(address, "?")
	if scheme, rest, found := strings.Cut(address, "://"); found {
		host, _, _ := strings.Cut(rest, "/")
		address = scheme + "://" + rest[strings.LastIndexByte(host, '@')+1:]
	}
	return tree.Shorten(address, shownLength)
}
