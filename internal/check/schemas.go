package check

import (
	"errors"
	"fmt"
	"slices"

	"github.com/morphcheck/morphcheck/internal/kinds/load"
)

func loadSchemas(options Options) (*load.Catalog, error) {
	schemas, err := load.New(options.KubernetesVersion)
	if err != nil {
		return nil, err
	}
	var files []load.File
	var ends []int
	for _, path := range options.CRDs {
		found, err := load.Path(path)
		if err != nil {
			return nil, fmt.Errorf("--crd: %w", err)
		}
		files = append(files, found...)
		ends = append(ends, len(files))
	}
	indexes, err := schemas.Add(files)
	if err != nil {
		return nil, fmt.Errorf("--crd: %w", err)
	}
	start := 0
	for i, end := range ends {
		if own := indexes[start:end]; !slices.ContainsFunc(own, func(index load.Index) bool { return len(index.Entries) > 0 }) {
			problems := []error{fmt.Errorf("--crd %s: found no usable CRD or OpenAPI document there", options.CRDs[i])}
			for _, index := range own {
				problems = append(problems, index.Problems.Err())
			}
			return nil, errors.Join(problems...)
		}
		start = end
	}
	return schemas, nil
}
