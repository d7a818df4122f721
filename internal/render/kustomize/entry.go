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

	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/render"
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
	// chart is the unit that its body is rendered by.
	chart *render.Unit
	// needs is set if a check lacks something for it, and isPulled if it is read from the cache.
	needs    need
	isPulled bool
}

// A need is why an entry is left out of a build.
type need struct {
	skip   render.Skip
	reason string
	// isPlugin is set if a program other than kustomize must run.
	isPlugin bool
}

func notBuilt(what string) need {
	return need{skip: render.NotBuilt, reason: "not built, since it needs " + what + "; to check it, pipe in the output of kustomize build"}
}

func needsPlugin(what string) need {
	lacking := notBuilt(what)
	lacking.isPlugin = true
	return lacking
}

type namedFile struct {
	name *tree.Value
	*file
}

// reads returns the paths of the files that the entry itself names.
func (e *entry) reads() []string {
	var paths []string
	if e.body != nil {
		paths = e.body.paths()
	}
	for _, read := range e.inputs {
		paths = append(paths, read.paths()...)
	}
	if e.chart != nil {
		paths = append(paths, e.chart.Reads...)
	}
	return paths
}

// remote matches all that kustomize would fetch or clone.
var remote = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i)(git::|https?:|(ssh|file)://|[a-z][a-z0-9-]*@.*[/:]|github\.com[/:])`)
})

// list looks up all that a kustomization names.
func (p *Project) list(k *kustomization) {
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
		if list.key == "bases" {
			p.listCharts(k)
		}
	}
}

func (p *Project) lookUp(k *kustomization, e *entry) {
	text := e.value.Text()
	isInline := (strings.Contains(text, "\n") || strings.HasPrefix(text, "{")) && !remote().MatchString(text)
	switch {
	case e.role == generatorRole:
		e.mark = markOf(k.folder, len(k.entries))
		p.addInputs(k, e, e.value, e.key == "secretGenerator")
	case e.role == settingRole && text != "":
		p.addInput(k, e, e.value, text)
	case e.role == settingRole:
		p.addInputs(k, e, e.value, false)
	case isInline && (e.role == patchRole || e.role == pluginRole):
		e.body = p.inline(k, e.value)
	case e.role != patchRole:
		p.addFileOrFolder(k, e)
	case e.value.Kind() != tree.Object:
		e.body = p.listedFile(k, e, e.value, text)
	case e.value.Get("path") != nil:
		e.body = p.listedFile(k, e, e.value.Get("path"), e.value.Get("path").Text())
	case e.value.Get("patch") != nil:
		e.body = p.inline(k, e.value.Get("patch"))
	}
	if e.role == pluginRole {
		p.addPlugins(k, e, e, map[*kustomization]bool{})
	}
}

func (p *Project) addFileOrFolder(k *kustomization, e *entry) {
	name := e.value.Text()
	path := join(k.folder, name)
	if want, below, isRemote := cache.KustomizeResource(name); remote().MatchString(name) {
		if !isRemote {
			e.needs = notBuilt("the remote base " + cache.ShownURL(name))
			return
		}
		if path = p.pulledPath(k, e, e.value, want, below); path == "" {
			return
		}
		name = cache.ShownURL(name)
	}
	if !p.workspace.FS.IsDir(path) || name == "" {
		if e.body = p.fileAt(k, e.value, name, path); e.body != nil && e.role == componentRole {
			k.refuse(e.value.Pos(), tree.Quote(name)+" is a file, but a component is a folder", "")
		}
		return
	}
	if err := p.confine(k, e.value, path); err != nil {
		k.refuse(e.value.Pos(), tree.Quote(name)+" "+strings.TrimPrefix(err.Error(), "it "), "")
		return
	}
	switch e.child = p.kustomizationIn(p.workspace.Resolve(path)); {
	case e.child == nil:
		k.refuse(e.value.Pos(), "the folder "+tree.Quote(name)+" has no kustomization", "list its files, or give it a kustomization.yaml")
	case e.child.isComponent() && e.role != componentRole:
		k.refuse(e.value.Pos(), tree.Quote(name)+" is a Component", "list it under components")
	case !e.child.isComponent() && e.role == componentRole && len(e.child.faults) == 0:
		k.refuse(e.value.Pos(), tree.Quote(name)+" is no Component", "list it under resources, or give it the kind Component")
	}
}

// addPlugins looks at the plugins that from configures, for an entry of k.
func (p *Project) addPlugins(k *kustomization, e, from *entry, seen map[*kustomization]bool) {
	if child := from.child; child != nil && !seen[child] {
		seen[child] = true
		if child.value.Without("apiVersion", "kind", "metadata", "resources", "bases").Len() > 0 {
			e.needs = cmp.Or(e.needs, notBuilt("plugins that another kustomization rewrites"))
		}
		for _, inner := range child.entries {
			p.addPlugins(k, e, inner, seen)
		}
	}
	if e.needs = cmp.Or(e.needs, from.needs); from.body == nil {
		return
	}
	for _, config := range from.body.read().parts {
		switch kind := config.value.Get("kind").Text(); {
		case kind == "HelmChartInflationGenerator":
			e.needs = cmp.Or(e.needs, needsPlugin("a HelmChartInflationGenerator, which helmCharts replaces"))
		case config.value.Get("apiVersion").Text() != "builtin" && kind != "":
			e.needs = cmp.Or(e.needs, needsPlugin("the plugin "+tree.Quote(kind)))
		case kind != "":
			p.addInputs(k, e, config.value, kind == "SecretGenerator")
		}
	}
}

// addInputs finds the files that a generator, a replacement or one of kustomize's own plugins reads.
func (p *Project) addInputs(k *kustomization, e *entry, config *tree.Value, isSecret bool) {
	for _, field := range config.Fields() {
		is := func(keys ...string) bool {
			return slices.ContainsFunc(keys, func(key string) bool { return strings.EqualFold(key, field.Key) })
		}
		for _, item := range append([]*tree.Value{field.Value}, field.Value.Items()...) {
			if isSecret && !p.workspace.FS.IsFile(join(k.folder, item.Text()[strings.IndexByte(item.Text(), '=')+1:])) && !remote().MatchString(item.Text()) {
				item = item.AsSensitive() // it may be a literal in the wrong list
			}
			switch name := item.Text(); {
			case is("replacements"):
				p.addInputs(k, e, item, isSecret)
			case name == "":
			case is("files"):
				p.addInput(k, e, item, name[strings.IndexByte(name, '=')+1:])
			case is("path", "envs", "env", "targetFilePath"), is("paths") && (!strings.Contains(name, "\n") || remote().MatchString(name)):
				p.addInput(k, e, item, name)
			}
		}
	}
}

func (p *Project) addInput(k *kustomization, e *entry, written *tree.Value, name string) {
	if f := p.listedFile(k, e, written, name); f != nil {
		e.inputs = append(e.inputs, namedFile{written, f})
	}
}

// listedFile returns the file of a name, or records why there is none.
func (p *Project) listedFile(k *kustomization, e *entry, written *tree.Value, name string) *file {
	path := join(k.folder, name)
	switch isRemote := remote().MatchString(name); {
	case isRemote && (e.role == pluginRole || !strings.HasPrefix(name, "http") || written.Text() != name):
		e.needs = cmp.Or(e.needs, notBuilt("the remote file "+cache.ShownURL(name)))
		return nil
	case isRemote:
		if path = p.pulledPath(k, e, written, cache.Want{Kind: cache.File, URL: name}, ""); path == "" {
			return nil
		}
	}
	return p.fileAt(k, written, name, path)
}

// pulledPath returns where the cache has something remote, or "".
func (p *Project) pulledPath(k *kustomization, e *entry, written *tree.Value, want cache.Want, below string) string {
	if render.HasStandIn(written.Text()) {
		e.needs = need{skip: render.Unknown, reason: "not built, since its address is not known offline"}
		return ""
	}
	pulled, err := p.workspace.Cache.Lookup(want)
	if err != nil {
		e.needs = need{skip: render.NotPulled, reason: render.NotPulledReason(want, err)}
		return ""
	}
	path := pulled.Path
	if pulled.IsFolder {
		path = filepath.Join(path, filepath.Join(string(filepath.Separator), below))
	}
	if k.pulled == nil {
		k.pulled = map[*tree.Value]string{}
	}
	k.pulled[written], e.isPulled = path, true
	return path
}

// confine refuses a path that leads into .git, or out of the repository that holds the kustomization.
func (p *Project) confine(k *kustomization, written *tree.Value, path string) error {
	folder := k.folder
	if k.pulled[written] != "" {
		folder = path
	}
	return p.workspace.Confine(folder, p.workspace.Resolve(path))
}

func (p *Project) fileAt(k *kustomization, written *tree.Value, name, path string) *file {
	if written.Kind() != tree.String {
		return nil // reading the kustomization has reported it
	}
	shown := tree.Quote(name)
	if written.IsSensitive() {
		shown = "the file of this entry"
	}
	outside := p.confine(k, written, path)
	switch info, err := p.workspace.FS.Stat(path); {
	case outside != nil:
		k.refuse(written.Pos(), shown+" "+strings.TrimPrefix(outside.Error(), "it "), "")
	case errors.Is(err, fs.ErrNotExist):
		k.refuse(written.Pos(), shown+" does not exist", "")
		k.faults[len(k.faults)-1].Suggestion = p.similarName(path, name)
	case err != nil:
		k.refuse(written.Pos(), "cannot read "+shown+": "+source.Cause(err).Error(), "")
	case !info.Mode().IsRegular():
		k.refuse(written.Pos(), shown+" is not a regular file", "")
	default:
		f := p.file(path)
		if !source.IsWithin(f.target, k.folder) && k.pulled[written] == "" {
			found := fault(written.Pos(), shown+" is not in or below the kustomization's folder")
			found.Help = "list a folder that has a kustomization, or build with --load-restrictor LoadRestrictionsNone"
			k.outside = append(k.outside, *found)
		}
		return f
	}
	return nil
}

func (p *Project) similarName(path, written string) string {
	listing, _ := p.workspace.FS.ReadDir(filepath.Dir(path)) // a folder that is missing has nothing to suggest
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
