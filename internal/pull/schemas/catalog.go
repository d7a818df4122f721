package schemas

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

	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/pull/web"
	"github.com/morphcheck/morphcheck/internal/source"
)

// DefaultCatalog is the public catalog datreeio/CRDs-catalog.
const DefaultCatalog = "https://raw.githubusercontent.com/datreeio/CRDs-catalog/main"

// openShiftFolders are where that catalog keeps OpenShift's kinds, newest first.
// Its folder for 4.11 does not name groups, so it cannot give an exact kind.
var openShiftFolders = []string{"openshift/v4.15-strict", "openshift/v4.14-strict"}

// Catalog returns the source for JSON schemas laid out as GROUP/kind_version.json, at an address or in a folder.
func Catalog(client *web.Client, location string) (Source, error) {
	if !web.IsHTTP(location) && !(source.FS{}).IsDir(location) {
		return nil, fmt.Errorf("%s is neither an http or https address nor a folder", shown(location))
	}
	return func(ctx context.Context, kind Kind) (Schema, error) {
		for _, path := range catalogPaths(kind) {
			text, from, err := readBelow(ctx, client, location, path)
			if errors.Is(err, fs.ErrNotExist) {
				continue
			} else if err != nil {
				return Schema{}, err
			}
			schema, err := schemaOf(kind, text)
			schema.From = from
			return schema, err
		}
		return Schema{}, NotFound("the catalog does not have it")
	}, nil
}

const (
	errNoSchema  = NotFound("what the catalog has for it is no usable schema")
	errOtherKind = NotFound("what the catalog has for it is the schema of another kind")
)

func catalogPaths(kind Kind) []string {
	paths := []string{load.SchemaPath(kind.APIVersion, kind.Kind)}
	if group, version := kinds.SplitAPIVersion(kind.APIVersion); strings.HasSuffix(group, ".openshift.io") {
		for _, folder := range openShiftFolders {
			paths = append(paths, fmt.Sprintf("%s/%s_%s_%s.json", folder, strings.ToLower(kind.Kind), group, version))
		}
	}
	return paths
}

func readBelow(ctx context.Context, client *web.Client, location, path string) (text []byte, from string, err error) {
	if web.IsHTTP(location) {
		address := web.Below(location, path)
		text, err = client.Get(ctx, address)
		return text, shown(address), err
	}
	name := filepath.Join(location, filepath.FromSlash(path))
	text, err = source.FS{}.ReadFile(name, web.MaxSize)
	return text, filepath.ToSlash(name), err
}

// outline is what a JSON schema says about which objects it describes.
type outline struct {
	Type       any
	Ref        string `json:"$ref"`
	IsFreeForm bool   `json:"x-kubernetes-preserve-unknown-fields"`
	Properties *struct{ APIVersion, Kind struct{ Enum []string } }
	Subjects   []subject `json:"x-kubernetes-group-version-kind"`
}

type subject struct{ Group, Version, Kind string }

// schemaOf returns a catalog's text as the schema of exactly one kind. It refuses
// JSON that describes no object, such as a server's error message, under which
// every resource would pass.
func schemaOf(kind Kind, text []byte) (Schema, error) {
	var schema outline
	if json.Unmarshal(text, &schema) != nil {
		return Schema{}, errNoSchema
	}
	types, _ := schema.Type.([]any)
	isUntypedSchema := schema.Type == nil && (schema.Properties != nil || schema.IsFreeForm || schema.Ref != "")
	if !isUntypedSchema && !slices.Contains(append(types, schema.Type), any("object")) {
		return Schema{}, errNoSchema
	}
	group, version := kinds.SplitAPIVersion(kind.APIVersion)
	isOther := excludes(schema.Subjects, subject{group, version, kind.Kind})
	if fields := schema.Properties; fields != nil {
		isOther = isOther || excludes(fields.Kind.Enum, kind.Kind) || excludes(fields.APIVersion.Enum, kind.APIVersion)
	}
	if isOther {
		return Schema{}, errOtherKind
	}
	found := Schema{Path: load.SchemaPath(kind.APIVersion, kind.Kind), text: text}
	switch err := found.lookUp(kind); {
	case errors.Is(err, kinds.ErrUnknownKind):
		return Schema{}, errOtherKind
	case err != nil:
		return Schema{}, errNoSchema
	case schema.Subjects == nil:
		// The file's name has no capitals, so this tells a check that WidGet is not Widget.
		key := fmt.Appendf(nil, "{\n  %q: [{\"group\": %q, \"version\": %q, \"kind\": %q}],", "x-kubernetes-group-version-kind", group, version, kind.Kind)
		found.text = bytes.Replace(text, []byte("{"), key, 1)
	}
	return found, nil
}

func excludes[T comparable](allowed []T, value T) bool {
	return len(allowed) > 0 && !slices.Contains(allowed, value)
}

// shown drops the user and the query of an address, where tokens are put.
func shown(location string) string {
	if !strings.Contains(location, "://") {
		return location
	}
	return cache.ShownURL(location)
}
