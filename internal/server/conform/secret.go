package conform

import (
	"strings"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// IsSecret reports whether a resource is a Secret, or a slip for one.
func IsSecret(resource *tree.Value) bool {
	kind := resource.Get("kind").Text()
	if resource.Get("stringData") != nil || kind == "" && resource.Get("data") != nil {
		return true
	}
	return strings.EqualFold(kind, "Secret") || strings.EqualFold(kind, "Secrets")
}

// Conceal marks a Secret's values as sensitive, so that no message or difference
// shows them. That is all but what names the Secret: a value may have slipped to
// any key, and an annotation may hold a copy of the whole.
func Conceal(resource *tree.Value) *tree.Value {
	if !IsSecret(resource) {
		return resource
	}
	return resource.MapFields(func(field tree.Field) *tree.Value {
		switch field.Key {
		case "apiVersion", "kind", "type", "immutable":
			return field.Value
		case "metadata":
			if annotations := field.Value.Get("annotations"); annotations != nil {
				return field.Value.With("annotations", annotations.AsSensitive())
			}
			return field.Value
		}
		return field.Value.AsSensitive()
	})
}
