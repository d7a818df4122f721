package conform

import (
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// IsSecret is [source.IsSecret].
func IsSecret(resource *tree.Value) bool { return source.IsSecret(resource) }

// Conceal is [source.Conceal].
func Conceal(resource *tree.Value) *tree.Value { return source.Conceal(resource) }
