package check

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/source"
)

// PulledSchemas is the folder that pull-crds fills, and that every check reads with no flag.
const PulledSchemas = ".morphcheck/crds"

// loadSchemas indexes what flags name and what was pulled. These are
// today's, whichever revision is checked.
func loadSchemas(paths []string, options Options) (*load.Catalog, error) {
	disk := options.FS
	schemas, err := load.New(options.KubernetesVersion)
	if err != nil {
		return nil, err
	}
	if err := addCRDs(schemas, disk, options.CRDs); err != nil {
		return nil, err
	}
	for _, folder := range options.Schemas {
		if err := schemas.AddSchemas(disk, folder); err != nil {
			return nil, fmt.Errorf("--schemas: %w", err)
		}
	}
	if options.WithoutPulled {
		return schemas, nil
	}
	for _, folder := range findPulledSchemas(disk, append(slices.Clone(paths), ".")...) {
		if err := schemas.AddPulled(disk, folder); err != nil {
			return nil, err
		}
	}
	return schemas, nil
}

func addCRDs(schemas *load.Catalog, disk source.FS, paths []string) error {
	var files []load.File
	var ends []int
	for _, path := range paths {
		found, err := load.Files(disk, path)
		if err != nil {
			return fmt.Errorf("--crd: %w", err)
		}
		files = append(files, found...)
		ends = append(ends, len(files))
	}
	indexes, err := schemas.Add(files)
	if err != nil {
		return fmt.Errorf("--crd: %w", err)
	}
	start := 0
	for i, end := range ends {
		if own := indexes[start:end]; !slices.ContainsFunc(own, func(index load.Index) bool { return len(index.Entries) > 0 }) {
			problems := []error{fmt.Errorf("--crd %s: found no usable CRD or OpenAPI document there", paths[i])}
			for _, index := range own {
				problems = append(problems, index.Problems.Err())
			}
			return errors.Join(problems...)
		}
		start = end
	}
	return nil
}

// FindPulledSchemas returns the nearest folder of pulled schemas at or above each
// path, once each. It looks no higher than the root of a git repository.
func FindPulledSchemas(paths ...string) []string { return findPulledSchemas(source.FS{}, paths...) }

func findPulledSchemas(disk source.FS, paths ...string) []string {
	var found []string
	seen := map[string]bool{}
	for _, path := range paths {
		folder, err := filepath.Abs(path)
		for ; err == nil && !seen[folder]; folder = filepath.Dir(folder) {
			seen[folder] = true
			if pulled := filepath.Join(folder, filepath.FromSlash(PulledSchemas)); disk.IsDir(pulled) {
				found = append(found, source.Shown(pulled, path))
				break
			}
			if disk.IsRepository(folder) {
				break
			}
		}
	}
	return found
}
