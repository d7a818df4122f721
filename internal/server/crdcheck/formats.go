package crdcheck

import (
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// formatWarnings is the first release that warns of a format that it does not check.
const formatWarnings = 34

// warnOfFormats warns, once for each, of the formats of strings that the stored CRD does not have yet.
func warnOfFormats(c *findings.Collector, crd, stored *tree.Value, minor int) {
	if minor < formatWarnings {
		return
	}
	seen := map[string]bool{}
	eachStringFormat(stored, func(format *tree.Value, _ diag.Path) { seen[format.Text()] = true })
	eachStringFormat(crd, func(format *tree.Value, path diag.Path) {
		if seen[format.Text()] {
			return
		}
		seen[format.Text()] = true
		compatible := version.MajorMinor(1, uint(minor-1)) //nolint:gosec // at least formatWarnings
		if len(validation.GetUnrecognizedFormats(spec.StrFmtProperty(format.Text()), compatible)) > 0 {
			c.Warnf(diag.CodeServerWarning, "is %s, a format that the server does not know, and will not check", format.Show()).Below(path...)
		}
	})
}

func eachStringFormat(crd *tree.Value, visit func(format *tree.Value, path diag.Path)) {
	var walk func(schema *tree.Value, path diag.Path)
	walk = func(schema *tree.Value, path diag.Path) {
		if format := schema.Get("format"); format.Text() != "" && schema.Get("type").Text() == "string" {
			visit(format, append(path, diag.Key("format")))
		}
		for _, property := range schema.Get("properties").Fields() {
			walk(property.Value, append(path, diag.Key("properties"), diag.Key(property.Key)))
		}
		for _, key := range [...]string{"items", "additionalProperties"} {
			if below := schema.Get(key); below != nil {
				walk(below, append(path, diag.Key(key)))
			}
		}
	}
	for i, served := range crd.Dig("spec", "versions").Items() {
		path := diag.Path{diag.Key("spec"), diag.Key("versions"), diag.Index(i), diag.Key("schema"), diag.Key("openAPIV3Schema")}
		walk(served.Dig("schema", "openAPIV3Schema"), slices.Grow(path, 64))
	}
}
