// Package pull gets the schemas that a check lacks, and saves them where every
// check reads them. It is the only code of the command that opens a connection.
//
// [Pull] asks each [Source] in turn for the kinds that are still missing: a
// catalog of JSON schemas, the CRDs in a file or at an address, or a cluster's.
package pull

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// recordName is the file that says where each schema came from.
const recordName = "sources.json"

const (
	recordVersion = 1
	downloads     = 8
)

// Kind names a schema that is wanted.
type Kind struct{ APIVersion, Kind string }

func (k Kind) String() string { return k.APIVersion + "/" + k.Kind }

// isWellFormed keeps a manifest from choosing any path or address that it likes.
func (k Kind) isWellFormed() bool {
	group, version := kinds.SplitAPIVersion(k.APIVersion)
	return len(validation.IsDNS1123Subdomain(group))+len(validation.IsDNS1035Label(version))+len(validation.IsDNS1035Label(strings.ToLower(k.Kind))) == 0
}

// A Source returns the file that defines a kind. Its error is a NotFound if it has
// none that is usable. It is safe for concurrent use.
type Source func(context.Context, Kind) (Schema, error)

// NotFound says why a source has no schema for a kind.
type NotFound string

func (n NotFound) Error() string { return string(n) }

// Schema is a file to be saved.
type Schema struct {
	// Path starts at the folder of pulled schemas, and has slashes.
	Path, From string
	text       []byte
}

// Outcome is what became of one kind. Err is nil if its schema is saved.
type Outcome struct {
	Kind
	Schema
	Err error
}

type record struct {
	Version int               `json:"version"`
	Files   map[string]origin `json:"files"`
}

type origin struct {
	From   string `json:"from"`
	SHA256 string `json:"sha256"`
}

// Pull saves in a folder what the sources have of the wanted kinds, each file whole or not at all.
func Pull(ctx context.Context, folder string, wanted []Kind, sources []Source) ([]Outcome, error) {
	origins, err := readRecord(filepath.Join(folder, recordName))
	if err != nil {
		return nil, err
	}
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
	saved := false
	for i := range outcomes {
		if outcome := &outcomes[i]; outcome.Err == nil {
			if outcome.Err = save(folder, outcome.Path, outcome.text); outcome.Err == nil {
				saved, origins.Files[outcome.Path] = true, origin{outcome.From, fmt.Sprintf("%x", sha256.Sum256(outcome.text))}
			}
		}
	}
	if !saved {
		return outcomes, nil
	}
	text, _ := json.MarshalIndent(origins, "", "  ") // plain data always encodes
	return outcomes, save(folder, recordName, append(text, '\n'))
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

// save follows no link in the folder, which a checked-out repository may have put there.
func save(folder, path string, text []byte) error {
	name := filepath.Join(folder, filepath.FromSlash(path))
	for inner := name; len(inner) > len(filepath.Clean(folder)); inner = filepath.Dir(inner) {
		if info, err := os.Lstat(inner); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return fmt.Errorf("cannot write %s: %s is a link", name, inner)
		}
	}
	if err := workspace.WriteFile(name, text); err != nil {
		return fmt.Errorf("cannot write %s: %w", name, source.Cause(err))
	}
	return nil
}

func readRecord(name string) (record, error) {
	origins := record{Version: recordVersion}
	text, err := source.FS{}.ReadFile(name, largestDownload)
	if err == nil {
		err = json.Unmarshal(text, &origins)
	}
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return origins, fmt.Errorf("cannot read %s: %w", name, source.Cause(err))
	case origins.Version != recordVersion:
		return origins, fmt.Errorf("%s has format %d, but this morphcheck writes format %d", name, origins.Version, recordVersion)
	case origins.Files == nil:
		origins.Files = map[string]origin{}
	}
	return origins, nil
}
