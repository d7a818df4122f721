package crdcheck

import (
	"fmt"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// The first release that gives each warning.
const (
	stringFormatWarnings = 34
	otherFormatWarnings  = 36
	setWarnings          = 37
)

// warn gives each of the server's warnings once, unless the stored CRD has its cause already.
func warn(c *findings.Collector, crd, stored *tree.Value, minor int) {
	seen := map[string]bool{}
	eachWarning(stored, minor, func(message string, _ diag.Path) { seen[message] = true })
	eachWarning(crd, minor, func(message string, path diag.Path) {
		if !seen[message] {
			seen[message] = true
			c.Warnf(diag.CodeServerWarning, "%s", message).Below(path...)
		}
	})
}

func eachWarning(crd *tree.Value, minor int, visit func(message string, path diag.Path)) {
	var walk func(schema *tree.Value, path diag.Path)
	walk = func(schema *tree.Value, path diag.Path) {
		if isUncheckedFormat(schema, minor) {
			visit(fmt.Sprintf("is %s, a format that the server does not know, and will not check", schema.Get("format").Show()), append(path, diag.Key("format")))
		}
		const listType = "x-kubernetes-list-type"
		if items := schema.Dig("items", "type").Text(); minor >= setWarnings && schema.Get(listType).Text() == "set" && (items == "object" || items == "array") {
			visit(`is "set", which server-side apply and CEL rules do not support for items of the type "`+items+`"`, append(path, diag.Key(listType)))
		}
		for _, field := range schema.Fields() {
			switch below := append(path, diag.Key(field.Key)); field.Key { //nolint:gocritic // the walk shares one path
			case "items", "additionalProperties", "not":
				walk(field.Value, below)
			case "properties":
				for _, property := range field.Value.Fields() {
					walk(property.Value, append(below, diag.Key(property.Key)))
				}
			case "allOf", "anyOf", "oneOf":
				for i, branch := range field.Value.Items() {
					walk(branch, append(below, diag.Index(i)))
				}
			}
		}
	}
	for i, served := range crd.Dig("spec", "versions").Items() {
		path := diag.Path{diag.Key("spec"), diag.Key("versions"), diag.Index(i), diag.Key("schema"), diag.Key("openAPIV3Schema")}
		walk(served.Dig("schema", "openAPIV3Schema"), slices.Grow(path, 64))
	}
}

func isUncheckedFormat(schema *tree.Value, minor int) bool {
	format, kind := schema.Get("format").Text(), schema.Get("type")
	if format == "" || kind.IsUnknown() || schema.IsOpen() || minor < stringFormatWarnings || kind.Text() != "string" && minor < otherFormatWarnings {
		return false
	}
	switch kind.Text() {
	case "string", "":
		compatible := version.MajorMinor(1, uint(minor-1)) //nolint:gosec // at least stringFormatWarnings
		return len(validation.GetUnrecognizedFormats(spec.StrFmtProperty(format), compatible)) > 0
	case "integer":
		return format != "int32" && format != "int64"
	case "number":
		return format != "float" && format != "double"
	}
	return true
}
