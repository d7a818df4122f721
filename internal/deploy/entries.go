package deploy

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/render/helm"
	"github.com/morphcheck/morphcheck/internal/render/plain"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// A site is a set of files from which deployers are followed: a cluster of the config file, a folder such as
// clusters/prod that no deployer reaches, or all remaining files. It gives one cluster for each destination.
type site struct {
	name string
	// config is set for a cluster of the config file, and folder for an entry.
	config *workspace.Cluster
	folder string
	seeds  []*Part
	// hasBootstrap is set if a deployer of it deploys itself, so that the repository has all of it.
	hasBootstrap bool
	// isLeftOut is set if a parent is meant to deploy its folder but does not, as when the line that
	// lists it is commented out. Its deployers then lack the patches and sources of that parent.
	isLeftOut bool
}

func (s *site) kubernetesVersion() string {
	if s.config == nil {
		return ""
	}
	return s.config.KubernetesVersion
}

// An outline is the files and folders that the deployers of one file would read. It is found from
// the deployers as they are written, before anything is rendered, to learn where clusters start.
type outline struct {
	file  *render.File
	tool  Tool
	reads map[string]bool
	// folders are those that it deploys, and starts those that its bootstraps name a cluster by.
	folders, starts []string
}

func (r *Repository) outlines() []*outline {
	var all []*outline
	var deployers [][]*Object
	for _, deployer := range r.written {
		if tool, role := r.roleOf(deployer.ID); role == Entry {
			if len(all) == 0 || all[len(all)-1].file != deployer.Part.File {
				all, deployers = append(all, &outline{file: deployer.Part.File, tool: tool, reads: map[string]bool{}}), append(deployers, nil)
			}
			deployers[len(all)-1] = append(deployers[len(all)-1], deployer)
		}
	}
	render.InParallel(r.ctx, len(all), func(i int) {
		sketch := &pass{repository: r, site: new(site), isOutline: true}
		for queue, followed := deployers[i], 0; len(queue) > 0 && followed < mostDeployers; queue, followed = queue[1:], followed+1 {
			for _, part := range sketch.follow(queue[0]).parts {
				all[i].add(part)
				if part.IsGenerated && queue[0].Parent() == nil {
					queue = append(queue, slices.DeleteFunc(sketch.objectsOf(part), func(o *Object) bool { _, role := r.roleOf(o.ID); return role != Entry })...)
				}
			}
		}
	})
	return all
}

func (o *outline) add(part *Part) {
	for _, path := range part.Reads {
		o.reads[path] = true
	}
	if len(part.Reads) > 0 && !part.IsChart {
		o.folders = append(o.folders, part.Folder)
	}
	if part.Starts != "" {
		o.starts = append(o.starts, part.Starts)
	}
}

// passesOver reports whether the deployers leave out a folder that they are likely meant to reach: it
// lies below one that they deploy, or they deploy its neighbours from somewhere else. Those are
// the folders beside it, and those at its depth below its grandparent that have deployers too.
func (o *outline) passesOver(folder string, all []*outline) bool {
	if slices.ContainsFunc(o.folders, func(deployed string) bool { return source.IsWithin(folder, deployed) }) {
		return true
	}
	if parent := filepath.Dir(folder); !source.IsWithin(o.file.Path, parent) {
		for path := range o.reads {
			if source.IsWithin(path, parent) {
				return true
			}
		}
	}
	grandparent := filepath.Dir(filepath.Dir(folder))
	return len(o.reads) > 0 && !source.IsWithin(o.file.Path, grandparent) && slices.ContainsFunc(all, func(other *outline) bool {
		return o.reads[other.file.Path] && filepath.Dir(filepath.Dir(filepath.Dir(other.file.Path))) == grandparent
	})
}

// unreached returns the outlines that no other one leads to, and one of each cycle.
func unreached(all []*outline) (first []*outline) {
	byPath, isNamed, isReached := map[string]*outline{}, map[*outline]bool{}, map[*outline]bool{}
	for _, o := range all {
		byPath[o.file.Path] = o
	}
	next := map[*outline][]*outline{}
	for _, o := range all {
		for path := range o.reads {
			if other := byPath[path]; other != nil && other != o {
				isNamed[other], next[o] = true, append(next[o], other)
			}
		}
	}
	var reach func(o *outline, seen map[*outline]bool) int
	reach = func(o *outline, seen map[*outline]bool) int {
		if !seen[o] {
			seen[o] = true
			for _, other := range next[o] {
				reach(other, seen)
			}
		}
		return len(seen)
	}
	for _, o := range all {
		if !isNamed[o] {
			first = append(first, o)
			reach(o, isReached)
		}
	}
	// The rest are in cycles, or below one. What reaches the most is in the topmost.
	rest, sizes := slices.DeleteFunc(slices.Clone(all), func(o *outline) bool { return isReached[o] }), map[*outline]int{}
	for _, o := range rest {
		sizes[o] = reach(o, map[*outline]bool{})
	}
	slices.SortStableFunc(rest, func(a, b *outline) int {
		return cmp.Or(sizes[b]-sizes[a], len(b.starts)-len(a.starts), len(b.reads)-len(a.reads))
	})
	for _, o := range rest {
		if !isReached[o] {
			first = append(first, o)
			reach(o, isReached)
		}
	}
	return first
}

// findSites returns those of the config file, then the entries by folder, and last the shared one.
func (r *Repository) findSites() []*site {
	var sites []*site
	for i, config := range r.Clusters {
		sites = append(sites, &site{name: config.Name, config: &r.Clusters[i]})
	}
	hasCharts := slices.ContainsFunc(r.Clusters, func(config workspace.Cluster) bool { return len(r.chartsOf(&config)) > 0 })
	if !r.Has(func(o *Object) bool { _, role := r.roleOf(o.ID); return role >= Release }) && !hasCharts {
		return append(sites, new(site))
	}
	outlines, isUsed := r.outlines(), map[string]bool{}
	for _, o := range outlines {
		maps.Copy(isUsed, o.reads)
	}
	loose := r.looseParts(isUsed)
	entries := r.entries(sites, unreached(outlines), loose)
	for _, s := range entries {
		s.isLeftOut = !s.hasBootstrap && slices.ContainsFunc(outlines, func(o *outline) bool { return o.passesOver(s.folder, outlines) })
	}
	sites = slices.Concat(sites, entries, []*site{{isLeftOut: len(entries) > 0}})
	for _, part := range loose {
		for _, s := range r.sitesOf(sites, part.File.Path) {
			s.seeds = append(s.seeds, part)
		}
	}
	for _, s := range sites {
		s.seeds = append(s.seeds, r.configuredParts(s)...)
	}
	return sites
}

// looseParts returns the kustomize roots and the files that no deployer names.
func (r *Repository) looseParts(isUsed map[string]bool) (parts []*Part) {
	var paths []string
	for _, file := range r.manifests {
		if !isUsed[file.Path] {
			paths = append(paths, file.Path)
		}
	}
	isListed := map[string]bool{}
	for _, root := range r.Renderers("").Kustomize.Roots(paths) {
		for _, path := range root.Reads {
			isListed[path] = true
		}
		parts = append(parts, &Part{Unit: root, isSeed: true})
	}
	for _, file := range r.manifests {
		if !isUsed[file.Path] && !isListed[file.Path] {
			parts = append(parts, r.fileSeed(file))
		}
	}
	return parts
}

func (r *Repository) fileSeed(file *render.File) *Part {
	return &Part{isSeed: true, Unit: render.Built(r.workspace, file, filepath.Dir(file.Path), []string{file.Path}, func() []render.Resource {
		return plain.Resources(r.workspace, file.Path)
	})}
}

// entries returns a site for each folder at which a cluster starts, unless the config file has a cluster for it.
func (r *Repository) entries(configured []*site, first []*outline, loose []*Part) []*site {
	holders := map[string][]*Part{}
	for _, part := range loose {
		for _, path := range part.Reads {
			holders[path] = append(holders[path], part)
		}
	}
	byFolder, tools := map[string]*site{}, map[string]Tool{}
	at := func(folder, path string, tool Tool) []*site {
		if own := r.sitesOf(configured, path); len(own) > 0 {
			return own
		}
		if byFolder[folder] == nil {
			byFolder[folder], tools[folder] = &site{name: r.workspace.Relative(folder), folder: folder}, tool
		}
		return []*site{byFolder[folder]}
	}
	for _, o := range first {
		held := holders[o.file.Path]
		if len(held) > 0 && (len(o.starts) == 0 || held[0].File != o.file) {
			for _, part := range held {
				at(part.Folder, part.File.Path, o.tool)
			}
			continue
		}
		folder := filepath.Dir(o.file.Path)
		if len(slices.Compact(o.starts)) == 1 {
			folder = o.starts[0]
		}
		for _, s := range at(folder, cmp.Or(r.configuredPath(configured, folder), o.file.Path), o.tool) {
			s.seeds, s.hasBootstrap = append(s.seeds, r.fileSeed(o.file)), s.hasBootstrap || len(o.starts) > 0
		}
		if len(held) > 0 {
			held[0].Unit = render.Built(r.workspace, o.file, held[0].Folder, nil, func() []render.Resource { return nil }) // it is that seed now
		}
	}
	var entries []*site
	for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
		// A bootstrap of the folder above would reach this one too.
		outer := slices.IndexFunc(entries, func(s *site) bool {
			return source.IsWithin(folder, s.folder) && s.folder != r.workspace.Root && !s.hasBootstrap && tools[s.folder] == tools[folder]
		})
		if outer < 0 || byFolder[folder].hasBootstrap || len(byFolder[folder].seeds) > 0 {
			entries = append(entries, byFolder[folder])
		}
	}
	return entries
}

// configuredPath returns a folder if a cluster of the config file holds it, and else "".
func (r *Repository) configuredPath(configured []*site, folder string) string {
	if len(r.sitesOf(configured, folder)) == 0 {
		return ""
	}
	return folder
}

// sitesOf returns the clusters of the config file that hold a path. With none, it returns
// the innermost entry that does, or else the shared site, if that is among the sites.
func (r *Repository) sitesOf(sites []*site, path string) (found []*site) {
	var innermost *site
	for _, s := range sites {
		switch {
		case s.config != nil:
			if slices.ContainsFunc(s.config.Paths, func(folder string) bool { return source.IsWithin(path, r.workspace.Resolve(folder)) }) {
				found = append(found, s)
			}
		case source.IsWithin(path, s.folder) || s.folder == "" && innermost == nil:
			innermost = s
		}
	}
	if found == nil && innermost != nil {
		return []*site{innermost}
	}
	return found
}

func (r *Repository) chartsOf(config *workspace.Cluster) (folders []string) {
	for _, path := range config.Paths {
		if r.workspace.FS.IsFile(filepath.Join(path, helm.ChartFile)) {
			folders = append(folders, r.workspace.Resolve(path))
		}
	}
	return folders
}

// configuredParts returns the charts that a cluster of the config file names, and the
// kustomizations that it names though another one uses them.
func (r *Repository) configuredParts(s *site) (parts []*Part) {
	if s.config == nil {
		return nil
	}
	renderers := r.Renderers(s.kubernetesVersion())
	var values []string
	for _, name := range s.config.Values {
		values = append(values, r.workspace.Canonical(name))
	}
	for _, folder := range r.chartsOf(s.config) {
		for _, unit := range (&helm.Renderer{Charts: renderers.Charts}).Units(folder, values) {
			parts = append(parts, &Part{Unit: unit, IsChart: true})
		}
	}
	for _, path := range s.config.Paths {
		folder := r.workspace.Resolve(path)
		if !slices.ContainsFunc(s.seeds, func(seed *Part) bool { return seed.Folder == folder }) && !s.hasBootstrap {
			for _, root := range renderers.Kustomize.Roots([]string{filepath.Join(folder, "kustomization.yaml")}) {
				parts = append(parts, &Part{Unit: root, isSeed: true})
			}
		}
	}
	return parts
}
