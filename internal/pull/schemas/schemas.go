// Package schemas gets the schemas that a check lacks, and saves them in the
// repository, where every check reads them.
//
// [Pull] asks each [Source] in turn for the kinds that are still missing: a
// catalog of JSON schemas, the CRDs in a file or at an address, or a cluster's.
// It saves only what a check will then use for that exact kind.
package schemas

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing/fstest"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/source"
)

const downloads = 8

// Kind names a schema that is wanted.
type Kind struct{ APIVersion, Kind string }

func (k Kind) String() string { return k.APIVersion + "/" + k.Kind }

// isWellFormed keeps a manifest from choosing any path or address that it likes.
func (k Kind) isWellFormed() bool {
	group, version := kinds.SplitAPIVersion(k.APIVersion)
	lowerCase := strings.ToLower(k.Kind)
	return len(lowerCase) == len(k.Kind) &&
		len(validation.IsDNS1123Subdomain(group))+len(validation.IsDNS1035Label(version))+len(validation.IsDNS1035Label(lowerCase)) == 0
}

// A Source returns the file that defines a kind. Its error is a NotFound if it has
// none that is usable. It is safe for concurrent use.
type Source func(context.Context, Kind) (Schema, error)

// NotFound says why a kind gets no schema.
type NotFound string

func (n NotFound) Error() string { return string(n) }

// Schema is a file to be saved.
type Schema struct {
	// Path starts at the folder of pulled schemas, and has slashes.
	Path, From string

	text  []byte
	isCRD bool
	// unserved is set for a CRD of the kind that lacks the wanted version.
	unserved error
}

// lookUp returns the error that a check would give for a kind if only this file were saved.
func (s Schema) lookUp(kind Kind) error {
	folder := os.TempDir() // any folder will do, since memory stands in for it
	files, err := source.Mount(fstest.MapFS{s.Path: {Data: s.text}}, folder)
	if err != nil {
		return err
	}
	catalog, err := load.New("")
	if err != nil {
		return err
	}
	if err := catalog.AddPulled(files, folder); err != nil {
		return err
	}
	_, err = catalog.Registry().Lookup(kind.APIVersion, kind.Kind)
	return err
}

// Outcome is what became of one kind. Err is nil if a check will use the saved schema for it.
type Outcome struct {
	Kind
	Schema
	Err error
}

// Target is where schemas are saved.
type Target struct {
	// Folder must lie inside Repository.
	Repository, Folder string
	// Refresh says that the wanted kinds include those that were pulled before.
	Refresh bool
}

// Pull saves what the sources have of the wanted kinds, each file whole or not at all.
func Pull(ctx context.Context, target Target, wanted []Kind, sources []Source) ([]Outcome, error) {
	outcomes := make([]Outcome, len(wanted))
	var group errgroup.Group
	group.SetLimit(downloads)
	for i, kind := range wanted {
		group.Go(func() error {
			outcomes[i] = find(ctx, kind, sources)
			return nil
		})
	}
	_ = group.Wait() // errors are in the outcomes
	mayChange := func(outcome Outcome) bool {
		return outcome.Err == nil && (outcome.unserved == nil || source.FS{}.IsDir(target.Folder))
	}
	if slices.ContainsFunc(outcomes, mayChange) {
		if err := saveAll(ctx, target, outcomes); err != nil {
			return nil, err
		}
	}
	for i, outcome := range outcomes {
		if outcome.Err == nil {
			outcomes[i].Err = outcome.unserved
		}
	}
	return outcomes, nil
}

func find(ctx context.Context, kind Kind, sources []Source) Outcome {
	if !kind.isWellFormed() {
		return Outcome{Kind: kind, Err: NotFound("no CRD can have this name")}
	}
	var reasons []string
	for _, from := range sources {
		schema, err := from(ctx, kind)
		if notFound := NotFound(""); !errors.As(err, &notFound) {
			return Outcome{kind, schema, err}
		}
		reasons = append(reasons, err.Error())
	}
	return Outcome{Kind: kind, Err: NotFound(strings.Join(reasons, "; "))}
}
