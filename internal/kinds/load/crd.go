package load

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

func keys(names ...string) diag.Path {
	path := make(diag.Path, len(names))
	for i, name := range names {
		path[i] = diag.Key(name)
	}
	return path
}

func problemAt(root *tree.Value, path diag.Path, message string) *diag.Diagnostic {
	return &diag.Diagnostic{Severity: diag.Error, Code: diag.CodeMissingSchema, Path: path,
		Position: root.Locate(path, false).Position(), Message: message}
}

// unusableCRD finds the faults that show without reading a schema.
func unusableCRD(crd *tree.Value) *diag.Diagnostic {
	switch names := crdNames(crd); {
	case crd.Get("apiVersion").Text() != crdAPIVersion:
		return problemAt(crd, keys("apiVersion"),
			fmt.Sprintf("the CRD is %s, but Kubernetes has served only %s since 1.22", crd.Get("apiVersion").Show(), crdAPIVersion))
	case names.Group == "":
		return problemAt(crd, keys("spec", "group"), "the CRD names no group")
	case names.Kind == "":
		return problemAt(crd, keys("spec", "names", "kind"), "the CRD names no kind")
	}
	return nil
}

// confirmedCRD parses the whole of the CRD that an entry was made from.
func confirmedCRD(entry *kinds.Entry, parse func() ([]*tree.Value, error), i int) (*tree.Value, error) {
	crds, err := parse()
	if err != nil {
		return nil, err
	}
	if i >= len(crds) || crdNames(crds[i]).Group != entry.Group || crdNames(crds[i]).Kind != entry.Kind {
		return nil, fmt.Errorf("%s: the CRD repeats a key, or its file has changed since it was first read", entry.Origin)
	}
	if problem := unusableCRD(crds[i]); problem != nil {
		return nil, *problem
	}
	return crds[i], nil
}

// loadCRD builds every served version at once, so that the parsed text can be
// let go. Parsing it has cost far more than building does.
func (c *Catalog) loadCRD(read func() (*tree.Value, error)) (*kinds.Versions, error) {
	crd, err := read()
	if err != nil {
		return nil, err
	}
	built, errs := map[string]*kinds.Kind{}, map[string]error{}
	identity := sync.OnceValue(func() string { // needed only if a kind is defined twice
		again, _ := read()
		return crdIdentity(again.Get("spec"))
	})
	versions := &kinds.Versions{
		Identity: func(string) string { return identity() },
		Build:    func(version string) (*kinds.Kind, error) { return built[version], errs[version] },
	}
	for i, version := range crd.Dig("spec", "versions").Items() {
		if name := version.Get("name").Text(); version.Get("served").IsTrue() {
			versions.Served = append(versions.Served, name)
			built[name], errs[name] = c.buildCRD(crd, i)
		}
	}
	if len(versions.Served) == 0 {
		return nil, *problemAt(crd, keys("spec", "versions"), "the CRD serves no version")
	}
	c.linkStorageVersion(crd, built)
	return versions, nil
}

// linkStorageVersion gives the served versions the schema of the one that they are stored in.
func (c *Catalog) linkStorageVersion(crd *tree.Value, served map[string]*kinds.Kind) {
	versions := crd.Dig("spec", "versions").Items()
	i := slices.IndexFunc(versions, func(version *tree.Value) bool { return version.Get("storage").IsTrue() })
	if i < 0 || crd.Dig("spec", "conversion", "strategy").Text() == "Webhook" {
		return
	}
	storage := served[versions[i].Get("name").Text()]
	if storage == nil {
		storage, _ = c.buildCRD(crd, i) // the check of the CRD itself reports a broken schema
	}
	for _, kind := range served {
		if kind != nil && storage != nil && kind != storage {
			kind.StorageRoot = storage.Root
		}
	}
}

// crdIdentity covers all of a CRD that bears on a verdict.
func crdIdentity(spec *tree.Value) string {
	identity := spec.Get("scope").AppendIdentity(nil)
	for _, version := range spec.Get("versions").Items() {
		identity = undescribed(version.Without("additionalPrinterColumns", "storage")).AppendIdentity(identity)
	}
	digest := sha256.Sum256(identity)
	return string(digest[:])
}

// undescribed drops descriptions, which many distributions strip to save space.
func undescribed(schema *tree.Value) *tree.Value {
	return schema.Rewrite(func(part *tree.Value) *tree.Value {
		if part.Get("description").Kind() == tree.String {
			return part.Without("description")
		}
		return part
	})
}

func (c *Catalog) buildCRD(crd *tree.Value, i int) (*kinds.Kind, error) {
	version := crd.Dig("spec", "versions").Items()[i]
	path := slices.Concat(keys("spec", "versions"), diag.Path{diag.Index(i)}, keys("schema", "openAPIV3Schema"))
	source := version.Dig("schema", "openAPIV3Schema")
	if source.IsNull() {
		return nil, *problemAt(crd, path, "the version has no schema")
	}
	root, err := (&kinds.Builder{ObjectMeta: c.release.objectMeta}).Resource(source, path)
	if err != nil {
		return nil, err
	}
	names := crdNames(crd)
	kind := &kinds.Kind{
		Names: names, APIVersion: kinds.JoinAPIVersion(names.Group, version.Get("name").Text()), Root: root, Minor: c.release.data.Minor(),
		Scope:             scopeOf(crd.Dig("spec", "scope").Text() != "Cluster"),
		StatusSubresource: !version.Dig("subresources", "status").IsNull(),
		SpecReplicasPath:  version.Dig("subresources", "scale", "specReplicasPath").Text(),
	}
	if version.Get("deprecated").IsTrue() {
		kind.Deprecation = cmp.Or(version.Get("deprecationWarning").Text(), kind.APIVersion+" "+kind.Kind+" is deprecated")
	}
	return kind, nil
}
