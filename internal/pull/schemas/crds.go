package schemas

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/pull/web"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// cluster is the word that names the current cluster of the kubeconfig.
const cluster = "cluster"

// bundle is CRDs by their group and kind.
type bundle map[[2]string]foundCRD

type foundCRD struct {
	value *tree.Value
	from  string
}

// CRDs returns the source for the CRDs in a file, below a folder, at an address,
// or in the cluster. It reads them when the first kind is asked for.
func CRDs(ctx context.Context, client *web.Client, location string) Source {
	read := sync.OnceValues(func() (bundle, error) {
		crds := bundle{}
		return crds, crds.read(ctx, client, location)
	})
	return func(_ context.Context, kind Kind) (Schema, error) {
		crds, err := read()
		if err != nil {
			return Schema{}, err
		}
		group, version := kinds.SplitAPIVersion(kind.APIVersion)
		crd, found := crds[[2]string{group, kind.Kind}]
		if !found {
			return Schema{}, NotFound(shown(location) + " has no CRD for it")
		}
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(essenceOf(crd.value).ToExactGo()); err != nil {
			return Schema{}, err
		}
		schema := Schema{Path: group + "/" + strings.ToLower(kind.Kind) + ".json", From: crd.from, text: text.Bytes(), isCRD: true}
		switch err := schema.lookUp(kind); {
		case errors.Is(err, kinds.ErrUnservedVersion):
			schema.unserved = NotFound("its CRD in " + shown(location) + " does not serve " + version)
		case err != nil:
			return Schema{}, NotFound("its CRD in " + shown(location) + " is not usable")
		}
		return schema, nil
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

func (b bundle) read(ctx context.Context, client *web.Client, location string) error {
	switch {
	case location == cluster:
		text, from, err := fromCluster(ctx)
		if err != nil {
			return fmt.Errorf("cannot list the cluster's CRDs: %w", err)
		}
		return b.add(from, text)
	case web.IsHTTP(location):
		text, err := client.Get(ctx, location)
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
