package client

import (
	"slices"
	"strconv"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

var (
	namePath      = diag.Path{diag.Key("metadata"), diag.Key("name")}
	namespacePath = diag.Path{diag.Key("metadata"), diag.Key("namespace")}
)

// Request returns what the client sends for a manifest, fitted to its kind, and
// reports wrong fields and types and what the client itself refuses. A wrong value
// becomes unknown. The kind is nil if there is no schema.
func (c Client) Request(found *findings.Collector, manifest *tree.Value, kind *kinds.Kind) *tree.Value {
	c.refuse(found, manifest, kind)
	request := c.Sendable(manifest, kind)
	if kind != nil {
		if c.DigitsAreNumbers {
			request = withDigitsAsNumbers(request, kind.Root)
		}
		request = conform.Resource(found, request, kind, c.Reading())
		if c.ComparesResult {
			c.warnOfChangedValues(found, request, kind)
		}
	}
	if c.KeepsCopy {
		checkCopySize(found, manifest)
	}
	if c.NeedsName {
		return c.named(found, request)
	}
	return request
}

// Sendable returns a manifest without what the client leaves out or forbids, and
// with the namespace that it fills in. It reports nothing.
func (c Client) Sendable(manifest *tree.Value, kind *kinds.Kind) *tree.Value {
	if c.DropsServerFields {
		manifest = stored.WithoutServerFields(manifest, kind)
	}
	if c.ForbidsStatus {
		manifest = manifest.Without("status")
	}
	if c.Namespace == AsWritten {
		return manifest
	}
	return stored.EditMetadata(manifest, func(metadata *tree.Value) *tree.Value {
		switch {
		case kind == nil || kind.Scope != kinds.Namespaced:
			return metadata.Without("namespace") // the URL carries it, if the kind has one
		case c.Namespace == Completed && lacks(metadata, "namespace"):
			return metadata.With("namespace", tree.NewString(stored.DefaultNamespace, tree.Pos{}))
		}
		return metadata
	})
}

// lacks reports whether a field of metadata is certainly absent or empty.
func lacks(metadata *tree.Value, key string) bool {
	value := metadata.Get(key)
	if value == nil {
		return !metadata.IsUnknown() && !metadata.IsOpen()
	}
	return value.IsNull() || value.Kind() == tree.String && value.Text() == ""
}

func (c Client) refuse(found *findings.Collector, manifest *tree.Value, kind *kinds.Kind) {
	if c.ForbidsStatus && manifest.Get("status") != nil {
		found.Errorf(diag.CodeTerraform, "%s forbids status, even if it is null", c.Name).Below(diag.Key("status")).AtKey().WithHelp("remove it")
	}
	metadata := manifest.Get("metadata")
	switch namespace := metadata.Get("namespace"); {
	case c.Namespace != Exact || kind == nil || metadata.Kind() != tree.Object || namespace.IsUnknown():
	case kind.Scope == kinds.ClusterScoped && !namespace.IsNull():
		found.Errorf(diag.CodeTerraform, "%s forbids a namespace on %s, which is cluster-scoped", c.Name, kind.Kind).
			Below(namespacePath...).AtKey().WithHelp("remove it, or make it null")
	case kind.Scope == kinds.Namespaced && lacks(metadata, "namespace") && !misspellsNamespace(metadata):
		found.Errorf(diag.CodeTerraform, "%s requires a namespace on %s", c.Name, kind.Kind).
			Below(namespacePath...).WithHelp(`add namespace = "default", or another`)
	}
}

// misspellsNamespace keeps one mistake from being reported twice.
func misspellsNamespace(metadata *tree.Value) bool {
	return slices.ContainsFunc(metadata.Fields(), func(f tree.Field) bool {
		return f.Key != "namespace" && f.Key != "name" && suggest.Closest(f.Key, slices.Values([]string{"namespace"})) != ""
	})
}

// named reports a request with no name, and gives it an unknown one.
func (c Client) named(found *findings.Collector, request *tree.Value) *tree.Value {
	metadata := request.Get("metadata")
	if request.Kind() != tree.Object || metadata == nil && request.IsOpen() || !lacks(metadata, "name") {
		return request
	}
	found.Errorf(diag.CodeRequired, "required field is missing").Below(namePath...).
		WithHelp(c.Name + " needs a name, and cannot use generateName")
	return request.With("metadata", metadata.With("name", tree.NewUnknown(tree.Pos{})))
}

func withDigitsAsNumbers(v *tree.Value, node *kinds.Node) *tree.Value {
	if node == nil {
		return v
	}
	if node.Shape == kinds.IntOrString {
		if n, err := strconv.ParseInt(v.Text(), 10, 64); err == nil {
			return tree.NewInt(n, v.Pos()).Replacing(v)
		}
	}
	v = v.MapItems(func(_ int, item *tree.Value) *tree.Value { return withDigitsAsNumbers(item, node.Items) })
	return v.MapFields(func(f tree.Field) *tree.Value { return withDigitsAsNumbers(f.Value, node.Field(f.Key)) })
}

// checkCopySize adds the copy that client-side apply keeps to the other annotations.
func checkCopySize(found *findings.Collector, manifest *tree.Value) {
	if manifest.Kind() != tree.Object || manifest.Dig("metadata", "annotations").IsUnknown() {
		return
	}
	others, size := manifest.Dig("metadata", "annotations").WithFields(manifest.Dig("metadata", "annotations").Fields()).Without(stored.LastApplied), 0
	for _, annotation := range others.Fields() {
		size += len(annotation.Key) + len(annotation.Value.Text())
	}
	copied := stored.EditMetadata(manifest, func(metadata *tree.Value) *tree.Value { return metadata.With("annotations", others) })
	total := size + len(stored.LastApplied) + copied.JSONSize() + len("\n")
	if limit := apivalidation.TotalAnnotationSizeLimitB; total > limit && size <= limit { // the server's own rule reports the rest
		found.Errorf(diag.CodeValue, "would hold %d bytes with the copy of the manifest that client-side apply keeps there, but must hold at most %d", total, limit).
			Below(diag.Key("metadata"), diag.Key("annotations")).WithHelp("use server-side apply")
	}
}
