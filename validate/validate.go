// Package validate gives the API server's verdict on a manifest, offline:
// fields and types, a CRD's constraints and CEL rules, metadata, and the rules
// of built-in kinds.
//
// An error is what the server refuses both on create and on server-side apply.
// A warning is what only one of them refuses, or a deprecated API. A rule that
// reads an unknown value is not run, nor is one that compares with a stored object.
package validate

import (
	"math"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/celrules"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/server/crdcheck"
	"github.com/morphcheck/morphcheck/internal/server/rules"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/schema"
)

// maxRequestSize is the API server's limit on the body of a request.
const maxRequestSize = 3 << 20

const admissionGroup = "admissionregistration.k8s.io"

// Validator checks manifests. It compiles each CEL rule once, on first use, so
// keep one for as long as the schemas. It is safe for concurrent use.
type Validator struct {
	rules celrules.Cache
}

// New returns a Validator.
func New() *Validator { return &Validator{} }

// Validate returns every mistake in a resource, in source order. That includes
// the unknown fields and wrong types that package morph reports.
func (v *Validator) Validate(resource *manifest.Value, s *schema.Schema) diag.List {
	written := (*tree.Value)(resource)
	c := findings.New(written)
	switch handle := (*kinds.Handle)(s); {
	case s == nil:
		c.Errorf(diag.CodeMissingSchema, "the schema is nil")
	case written == nil:
		c.Errorf(diag.CodeType, "the manifest is nil")
	case handle.Kind() == nil:
		value := conform.Value(c, written, handle.Node(), conform.For(written))
		w := walker{Collector: c, rules: v.rules.Run(c)}
		w.value(conform.Defaults(value, handle.Node()), handle.Node(), handle.Node())
	default:
		v.resource(c, written, handle.Kind())
	}
	return c.Diagnostics()
}

func (v *Validator) resource(c *findings.Collector, written *tree.Value, kind *kinds.Kind) {
	if kind.Deprecation != "" {
		c.Warnf(diag.CodeDeprecatedAPI, "%s", kind.Deprecation).Below(diag.Key("apiVersion"))
	}
	if size := written.JSONSize(); size > maxRequestSize {
		c.Errorf(diag.CodeValue, "the resource is %d bytes as JSON, over the API server's limit of %d", size, maxRequestSize)
	}
	value := conform.Resource(c, written, kind, conform.For(written))
	if value.IsNull() {
		c.Errorf(diag.CodeType, "is null, but must be an object")
	}
	if value.Kind() != tree.Object {
		return
	}
	rules.Check(c, value, kind)
	switch {
	case kind.Is("apiextensions.k8s.io", "CustomResourceDefinition"):
		crdcheck.Check(c, value)
	case kind.Is(admissionGroup, "ValidatingAdmissionPolicy"):
		v.rules.CheckPolicy(c, value)
	case kind.Is(admissionGroup, "ValidatingWebhookConfiguration"), kind.Is(admissionGroup, "MutatingWebhookConfiguration"):
		v.rules.CheckWebhooks(c, value)
	case !kind.Root.GoTyped:
		value = asStored(value, kind)
		w := walker{Collector: c, rules: v.rules.Run(c), minor: kind.Minor, lacksDefaults: kind.LacksDefaults}
		w.rules.Doubtful = kind.LacksDefaults
		w.value(value, kind.Root, kind.Root)
		checkReplicas(c, value, kind.SpecReplicasPath)
	}
}

// asStored returns a custom resource as the server has it when it validates.
func asStored(value *tree.Value, kind *kinds.Kind) *tree.Value {
	value = conform.Defaults(value, kind.Root)
	if kind.StatusSubresource {
		value = value.Without("status")
	}
	if metadata := value.Get("metadata"); metadata.Get("name").Text() == "" && !metadata.IsUnknown() {
		value = value.With("metadata", metadata.With("name", generatedName(metadata)))
	}
	return value
}

// generatedName returns a name like the one that the server would make up. With
// nothing to make it from, which is reported elsewhere, it is unknown.
func generatedName(metadata *tree.Value) *tree.Value {
	prefix := metadata.Get("generateName")
	if text := prefix.Text(); text != "" && !metadata.Get("name").IsUnknown() {
		return tree.NewString(rules.GeneratedName(text), tree.Pos{}).Replacing(prefix)
	}
	return tree.NewUnknown(tree.Pos{})
}

// checkReplicas checks the field that a scale subresource reads.
func checkReplicas(c *findings.Collector, value *tree.Value, jsonPath string) {
	if jsonPath == "" {
		return
	}
	keys := strings.Split(strings.TrimPrefix(jsonPath, "."), ".")
	replicas := value.Dig(keys...)
	if n, whole := replicas.Int(); replicas.IsNull() || replicas.IsUnknown() || whole && n >= 0 && n <= math.MaxInt32 {
		return
	}
	finding := c.Errorf(diag.CodeValue, "is %s, but a replica count must be an integer from 0 to %d", replicas.Show(), math.MaxInt32)
	for _, key := range keys {
		finding.Below(diag.Key(key))
	}
}
