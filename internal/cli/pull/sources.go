package pull

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// DefaultCatalog is the public catalog datreeio/CRDs-catalog.
const DefaultCatalog = "https://raw.githubusercontent.com/datreeio/CRDs-catalog/main"

// cluster is the word that names the current cluster of the kubeconfig.
const cluster = "cluster"

// Catalog returns the source for JSON schemas laid out as GROUP/kind_version.json, at an address or in a folder.
func Catalog(location string) (Source, error) {
	if !isAddress(location) && !(source.FS{}).IsDir(location) {
		return nil, fmt.Errorf("%s is neither an http or https address nor a folder", shown(location))
	}
	checker, err := load.New("")
	return func(ctx context.Context, kind Kind) (Schema, error) {
		path := load.SchemaPath(kind.APIVersion, kind.Kind)
		text, from, err := readBelow(ctx, location, path)
		if errors.Is(err, fs.ErrNotExist) {
			return Schema{}, NotFound("the catalog does not have it")
		} else if err != nil {
			return Schema{}, err
		}
		if err := checker.CheckSchema(from, text); err != nil || !json.Valid(text) {
			return Schema{}, NotFound("what the catalog has for it is no usable schema")
		}
		return Schema{path, from, text}, nil
	}, err
}

func readBelow(ctx context.Context, location, path string) (text []byte, from string, err error) {
	if isAddress(location) {
		address := below(location, path)
		text, err = download(ctx, webClient(), address)
		return text, shown(address), err
	}
	name := filepath.Join(location, filepath.FromSlash(path))
	text, err = source.FS{}.ReadFile(name, largestDownload)
	return text, filepath.ToSlash(name), err
}

// bundle is CRDs by their group and kind.
type bundle map[[2]string]foundCRD

type foundCRD struct {
	value *tree.Value
	from  string
}

// CRDs returns the source for the CRDs in a file, below a folder, at an address,
// or in the cluster. It reads them when the first kind is asked for.
func CRDs(ctx context.Context, location string) Source {
	read := sync.OnceValues(func() (bundle, error) {
		crds := bundle{}
		return crds, crds.read(ctx, location)
	})
	return func(_ context.Context, kind Kind) (Schema, error) {
		crds, err := read()
		if err != nil {
			return Schema{}, err
		}
		group, version := kinds.SplitAPIVersion(kind.APIVersion)
		crd := crds[[2]string{group, kind.Kind}]
		if !slices.ContainsFunc(crd.value.Dig("spec", "versions").Items(), func(v *tree.Value) bool { return v.Get("name").Text() == version }) {
			return Schema{}, NotFound(shown(location) + " has no CRD for it")
		}
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(essenceOf(crd.value).ToExactGo())
		return Schema{group + "/" + strings.ToLower(kind.Kind) + ".json", crd.from, text.Bytes()}, err
	}
}

// essenceOf leaves out what belongs to one cluster, such as a webhook's certificate.
func essenceOf(crd *tree.Value) *tree.Value {
	name := tree.NewObject(nil, tree.Pos{})
	if written := crd.Dig("metadata", "name"); written != nil {
		name = name.With("name", written)
	}
	return crd.Without("status").With("metadata", name).With("spec", crd.Get("spec").Without("conversion"))
}

func (b bundle) read(ctx context.Context, location string) error {
	switch {
	case location == cluster:
		text, from, err := fromCluster(ctx)
		if err != nil {
			return fmt.Errorf("cannot list the cluster's CRDs: %w", err)
		}
		return b.add(from, text)
	case isAddress(location):
		text, err := download(ctx, webClient(), location)
		if err == nil {
			text, err = yamljson.Text(text)
		}
		if err != nil {
			return err
		}
		return b.add(shown(location), text)
	}
	files, err := load.Files(source.FS{}, location)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", location, source.Cause(err))
	}
	for _, file := range files {
		if file.Read == nil {
			return fmt.Errorf("cannot read %s: it is a link to a file that does not exist", file.Name)
		}
		text, err := file.Read(new(yamljson.Buffer))
		if err == nil {
			err = b.add(filepath.ToSlash(file.Name), text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b bundle) add(from string, text []byte) error {
	const kind = "CustomResourceDefinition"
	for document := range yamljson.Split(from, text) {
		if !bytes.Contains(document.Text, []byte(kind)) {
			continue
		}
		value, found := document.Parse()
		if found.HasErrors() {
			return found.Err()
		}
		for _, item := range yamljson.Flatten(value, nil) {
			if crd := item.Value; crd.Get("kind").Text() == kind && crd.Get("apiVersion").Text() == "apiextensions.k8s.io/v1" {
				b[[2]string{crd.Dig("spec", "group").Text(), crd.Dig("spec", "names", "kind").Text()}] = foundCRD{crd, from}
			}
		}
	}
	return nil
}
