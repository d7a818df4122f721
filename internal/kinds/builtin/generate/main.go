// Command generate writes the data files of package builtin into a folder.
//
// It reads the type declarations and comment markers of Kubernetes' API
// modules, as Kubernetes' own generators do. What the modules do not say is in
// facts.go.
package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 1 {
		return errors.New("usage: generate FOLDER")
	}
	var all history
	for _, version := range moduleVersions() {
		r, err := readRelease(version)
		if err != nil {
			return fmt.Errorf("%s: %w", version, err)
		}
		all = append(all, r)
	}
	for _, r := range all {
		data, err := encode(r, all)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(args[0], releaseName(r.minor)+".gz"), data, 0o600); err != nil {
			return err
		}
	}
	var descriptions bytes.Buffer
	if err := appendSection(&descriptions, all.descriptions()); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(args[0], "descriptions"), descriptions.Bytes(), 0o600)
}

// encode lays out a release as the three sections that package builtin reads.
func encode(r *release, all history) ([]byte, error) {
	meta, other := map[string]any{}, map[string]any{}
	for name, definition := range r.definitions {
		if strings.HasPrefix(name, metaPrefix) {
			meta[name] = definition
		} else {
			other[name] = definition
		}
	}
	kinds := map[string]any{"resources": r.resources(), "unserved": all.unserved(r)}

	var file bytes.Buffer
	for _, section := range []map[string]any{meta, kinds, other} {
		if err := appendSection(&file, section); err != nil {
			return nil, err
		}
	}
	return file.Bytes(), nil
}

func appendSection(file *bytes.Buffer, section map[string]any) error {
	member, err := gzip.NewWriterLevel(file, gzip.BestCompression)
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(section)) {
		value, err := json.Marshal(section[key])
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(member, "%s\t%s\n", key, value); err != nil {
			return err
		}
	}
	return member.Close()
}
