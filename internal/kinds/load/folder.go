package load

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/source"
)

// SchemaPath returns where a folder of JSON schemas has a kind, with slashes:
// "cert-manager.io/certificate_v1.json".
func SchemaPath(apiVersion, kind string) string {
	group, version := kinds.SplitAPIVersion(apiVersion)
	return group + "/" + strings.ToLower(kind) + "_" + version + ".json"
}

// AddSchemas adds a folder of JSON schemas, each at its SchemaPath. They rank below
// every CRD, and below the folders that were added before. None is read yet.
func (c *Catalog) AddSchemas(files source.FS, root string) error {
	folder, err := c.openFolder(files, root, kinds.RankJSONSchema)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(folder.Groups, func(group string) bool { return len(folder.Entries(group)) > 0 }) {
		return fmt.Errorf("%s has no schema laid out as GROUP/kind_version.json", root)
	}
	c.folders = append(c.folders, folder)
	return nil
}

// AddPulled adds the folder that pull-crds writes, if it exists: CRDs in YAML
// files, and JSON schemas. Each ranks below the other sources of its sort, and
// holding some kinds of a group does not rule out others.
func (c *Catalog) AddPulled(files source.FS, root string) error {
	folder, err := c.openFolder(files, root, kinds.RankPulledJSONSchema)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	c.pulled = append(c.pulled, folder)
	found, err := Files(files, root)
	if err != nil {
		return err
	}
	var crds []File
	for _, file := range found {
		if _, _, isSchema := splitSchemaName(filepath.Base(file.Name)); !isSchema {
			file.pulled = true
			crds = append(crds, file)
		}
	}
	_, err = c.Add(crds)
	return err
}

func (c *Catalog) openFolder(files source.FS, root string, rank kinds.Rank) (kinds.Folder, error) {
	if info, err := files.Stat(root); err != nil {
		return kinds.Folder{}, err
	} else if !info.IsDir() {
		return kinds.Folder{}, fmt.Errorf("%s is not a folder", root)
	}
	listing, err := files.ReadDir(root)
	groups := map[string]func() []*kinds.Entry{}
	folder := kinds.Folder{Entries: func(group string) []*kinds.Entry { return groups[group]() }}
	for _, entry := range listing {
		// A custom group has a dot, but not in first place.
		if group := entry.Name(); strings.Index(group, ".") > 0 && (entry.IsDir() || entry.Type()&fs.ModeSymlink != 0) {
			folder.Groups = append(folder.Groups, group)
			groups[group] = sync.OnceValue(func() []*kinds.Entry { return c.listGroup(files, filepath.Join(root, group), rank) })
		}
	}
	return folder, err
}

func splitSchemaName(name string) (kind, version string, isSchema bool) {
	kind, version, _ = strings.Cut(strings.TrimSuffix(name, ".json"), "_")
	return strings.ToLower(kind), version, path.Ext(name) == ".json" && kind != "" && version != ""
}

// listGroup returns an entry for each kind. A folder that cannot be listed has
// none, so its kinds are reported as lacking a schema.
func (c *Catalog) listGroup(files source.FS, folder string, rank kinds.Rank) []*kinds.Entry {
	listing, _ := files.ReadDir(folder)
	var entries []*kinds.Entry
	byKind := map[string]*kinds.Versions{}
	builders := map[[2]string]func() (*kinds.Kind, error){}
	for _, listed := range listing {
		kind, version, isSchema := splitSchemaName(listed.Name())
		if !isSchema {
			continue
		}
		file, names := regularFile(files, filepath.Join(folder, listed.Name())), kinds.Names{Group: filepath.Base(folder), Kind: kind}
		builders[[2]string{kind, version}] = sync.OnceValues(func() (*kinds.Kind, error) { return c.buildJSONSchema(file, names, version) })
		if byKind[kind] == nil {
			byKind[kind] = &kinds.Versions{Partial: true, Build: func(version string) (*kinds.Kind, error) { return builders[[2]string{kind, version}]() }}
			entries = append(entries, &kinds.Entry{Names: names, Rank: rank, Origin: diag.Position{File: file.Name},
				Load: func() (*kinds.Versions, error) { return byKind[kind], nil }})
		}
		byKind[kind].Served = append(byKind[kind].Served, version)
	}
	return entries
}
