package source

import (
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// IsSecret reports whether a resource is a Secret, or a mistyped one.
func IsSecret(resource *tree.Value) bool {
	kind := resource.Get("kind").Text()
	if resource.Get("stringData") != nil || isNear(kind, "Secret") {
		return true
	}
	if resource.Get("data") == nil {
		return false
	}
	// The core group has data in two kinds only.
	inCoreGroup := !strings.Contains(resource.Get("apiVersion").Text(), "/")
	return kind == "" || inCoreGroup && !isNear(kind, "ConfigMap")
}

func isNear(written, kind string) bool {
	if len(written) < len(kind)-2 || len(written) > len(kind)+2 {
		return false
	}
	switch written {
	case "Service": // common enough to be worth sparing the comparison
		return false
	case kind:
		return true
	}
	return suggest.Closest(written, slices.Values([]string{kind})) != ""
}

// isEmbeddedSecret is IsSecret for an object within a resource, where most of
// what says "kind: Secret" only refers to one.
func isEmbeddedSecret(object *tree.Value) bool {
	var kind, data, stringData, metadata *tree.Value
	for _, field := range object.Fields() {
		switch field.Key {
		case "kind":
			kind = field.Value
		case "data":
			data = field.Value
		case "stringData":
			stringData = field.Value
		case "metadata":
			metadata = field.Value
		}
	}
	switch {
	case stringData != nil:
		return stringData.Get("type").Text() != "object" // or it is the schema of such a field
	case data != nil && object.Get("apiVersion").Kind() == tree.String:
		// A policy that generates an object of another kind has the whole of it under data.
		nests := slices.ContainsFunc(data.Fields(), func(field tree.Field) bool { return field.Value.Kind() == tree.Object })
		return IsSecret(object) && (!nests || kind.Text() == "" || isNear(kind.Text(), "Secret"))
	}
	return (data != nil || metadata != nil) && isNear(kind.Text(), "Secret")
}

// Conceal marks as sensitive the values of a Secret, and of each Secret that a
// resource holds as an object or as text, so that no message or difference
// shows them. Nothing else about the resource changes.
func Conceal(resource *tree.Value) *tree.Value {
	if IsSecret(resource) {
		return concealSecret(resource)
	}
	return concealEmbedded(resource)
}

func concealEmbedded(value *tree.Value) *tree.Value {
	switch value.Kind() {
	case tree.String:
		if holdsSecretManifest(value.Text()) {
			return value.AsSensitive()
		}
	case tree.List:
		return value.MapItems(func(_ int, item *tree.Value) *tree.Value { return concealEmbedded(item) })
	case tree.Object:
		if isEmbeddedSecret(value) {
			return concealSecret(value)
		}
		if patch := value.Get("patch"); patch != nil && value.Dig("target", "kind").Text() == "Secret" {
			return value.With("patch", patch.AsSensitive())
		}
		return value.MapFields(func(field tree.Field) *tree.Value { return concealEmbedded(field.Value) })
	}
	return value
}

// concealSecret marks all but what names a Secret: a value may have slipped to
// any key, and an annotation may hold a copy of the whole.
func concealSecret(secret *tree.Value) *tree.Value {
	return secret.MapFields(func(field tree.Field) *tree.Value {
		switch {
		case field.Key == "metadata" && field.Value.Kind() == tree.Object:
			return field.Value.MapFields(concealMetadata)
		case field.Value.Len() == 0 && slices.Contains([]string{"apiVersion", "kind", "name", "type", "immutable"}, field.Key):
			return field.Value
		}
		return field.Value.AsSensitive()
	})
}

func concealMetadata(field tree.Field) *tree.Value {
	switch field.Key {
	case "name", "generateName", "namespace", "uid", "resourceVersion", "generation", "creationTimestamp",
		"deletionTimestamp", "deletionGracePeriodSeconds", "selfLink":
		if field.Value.Len() == 0 {
			return field.Value
		}
	case "finalizers", "ownerReferences", "managedFields":
		if field.Value.Kind() == tree.List {
			return field.Value
		}
	case "labels":
		return field.Value.MapFields(func(label tree.Field) *tree.Value {
			if label.Value.Len() > 0 {
				return label.Value.AsSensitive() // data that is indented too far
			}
			return label.Value
		})
	}
	return field.Value.AsSensitive()
}

// Parse is [yamljson.Document.Parse], which also marks as sensitive a Secret
// that has lost its kind to the next resource for want of a "---".
func Parse(document yamljson.Document) (*tree.Value, diag.List) {
	value, found := document.Parse()
	return ConcealMerged(value, found, document.Text), found
}

// ConcealMerged does the work of [Parse] on a value that was parsed from text in another way.
func ConcealMerged(value *tree.Value, warnings diag.List, text []byte) *tree.Value {
	repeatsKind := func(warning diag.Diagnostic) bool {
		return warning.Code == diag.CodeDuplicateKey && len(warning.Path) > 0 && warning.Path[len(warning.Path)-1] == diag.Key("kind")
	}
	if value == nil || !slices.ContainsFunc(warnings, repeatsKind) || !namesSecret(text) {
		return value
	}
	if items := value.Get("items"); items.Kind() == tree.List {
		return concealSecret(value).With("items", items.MapItems(func(_ int, item *tree.Value) *tree.Value { return concealSecret(item) }))
	}
	return concealSecret(value)
}
