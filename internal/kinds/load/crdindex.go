package load

import (
	"bytes"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

const (
	crdKind       = "CustomResourceDefinition"
	crdGroup      = "apiextensions.k8s.io"
	crdAPIVersion = crdGroup + "/v1"
)

// indexCRDs records the names of a document's CRDs, and reports whether it has any.
//
// Schemas are nearly all of a CRD's text, so it first parses a shortened copy.
// A shortcut can only fail to find the names: Load confirms them in the whole.
func (c *Catalog) indexCRDs(index *Index, file File, document yamljson.Document, reread func() (map[int]yamljson.Document, error)) bool {
	if !bytes.Contains(document.Text, []byte(crdKind)) {
		return false
	}
	var crds []*tree.Value
	if !document.IsJSON {
		if crds = namedCRDs(document, beforeVersions(document.Text)); len(crds) != 1 {
			crds = namedCRDs(document, withoutSchemas(document.Text))
		}
	}
	if len(crds) == 0 {
		var problems diag.List
		if crds, problems = crdsOf(document); problems.HasErrors() {
			index.Problems = append(index.Problems, problems...)
			return true
		}
	}
	c.record(index, file, document, crds, reread)
	return len(crds) > 0
}

// record makes an entry for each CRD of a document.
func (c *Catalog) record(index *Index, file File, document yamljson.Document, crds []*tree.Value, reread func() (map[int]yamljson.Document, error)) {
	offset := document.Offset
	parse := func() ([]*tree.Value, error) { return crdsAt(reread, offset) }
	if len(crds) > 1 {
		parse = sync.OnceValues(parse) // or a List would be parsed again for each of its CRDs
	}
	for i, crd := range crds {
		names, origin := crdNames(crd), crd.Pos().Position()
		if len(crds) > 1 || origin.Line > int(document.Start.Line) {
			origin = document.Start.Position() // lines were dropped above it
		}
		if problem := unusableCRD(crd); problem != nil {
			index.Problems = append(index.Problems, *problem)
		}
		if names.Group == "" || names.Kind == "" {
			continue
		}
		entry := &kinds.Entry{Names: names, Origin: origin, Rank: file.rank()}
		entry.Load = sync.OnceValues(func() (*kinds.Versions, error) {
			return c.loadCRD(func() (*tree.Value, error) { return confirmedCRD(entry, parse, i) })
		})
		index.Entries = append(index.Entries, entry)
	}
}

// namedCRDs returns the CRDs of a shortened text, or none if any is in doubt.
func namedCRDs(document yamljson.Document, text []byte) []*tree.Value {
	document.Text = text
	crds, _ := crdsOf(document)
	for _, crd := range crds {
		if unusableCRD(crd) != nil {
			return nil
		}
	}
	return crds
}

func crdsOf(document yamljson.Document) ([]*tree.Value, diag.List) {
	resources, problems := yamljson.Resources(document.Parse())
	var crds []*tree.Value
	for _, resource := range resources {
		group, _ := kinds.SplitAPIVersion(resource.Value.Get("apiVersion").Text())
		if resource.Value.Get("kind").Text() == crdKind && group == crdGroup {
			crds = append(crds, resource.Value)
		}
	}
	return crds, problems
}

func crdNames(crd *tree.Value) kinds.Names {
	names := crd.Dig("spec", "names")
	return kinds.Names{Group: crd.Dig("spec", "group").Text(), Kind: names.Get("kind").Text(),
		Plural: names.Get("plural").Text(), ShortNames: names.Get("shortNames").Strings()}
}

// beforeVersions returns the text above a lone CRD's versions, where generators
// put its names.
func beforeVersions(text []byte) []byte {
	if head, _, found := bytes.Cut(text, []byte(versionsKey)); found && !bytes.Contains(head, []byte("items:")) {
		return head
	}
	return nil
}

// withoutSchemas drops the lines indented under each "openAPIV3Schema:".
func withoutSchemas(text []byte) []byte {
	var short []byte
	schemaIndent := -1
	for line := range bytes.Lines(text) {
		if schemaIndent >= 0 && len(line) > schemaIndent && isBlank(line[:schemaIndent+1]) {
			continue
		}
		content := bytes.TrimSpace(line)
		if len(content) > 0 && content[0] != '#' {
			schemaIndent = -1
		}
		if string(content) == "openAPIV3Schema:" {
			schemaIndent = bytes.IndexByte(line, 'o')
		}
		short = append(short, line...)
	}
	return short
}

func isBlank(text []byte) bool { return len(bytes.TrimLeft(text, " ")) == 0 }

// crdsAt parses a document again, after the file's text has been let go. The file
// is split anew, so a document that has grown since is still read to its end.
func crdsAt(reread func() (map[int]yamljson.Document, error), offset int) ([]*tree.Value, error) {
	documents, err := reread()
	document, found := documents[offset]
	if !found {
		return nil, err
	}
	crds, problems := crdsOf(document)
	return crds, problems.Err()
}
