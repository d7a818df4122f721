package kinds

import (
	"errors"
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// ErrKindUnknown is the error of For when apiVersion or kind is not known yet.
var ErrKindUnknown = errors.New("apiVersion or kind is not known yet")

// For returns the kind that a resource names. Any error but ErrKindUnknown is a
// *LookupError with its place in the resource.
func (r *Registry) For(resource *tree.Value) (*Handle, error) {
	apiVersion, kind, err := Identify(resource)
	if err != nil {
		return nil, err
	}
	handle, err := r.Lookup(apiVersion, kind)
	if shared := (*LookupError)(nil); err != nil && errors.As(err, &shared) {
		placed := *shared
		placed.Position = resource.Locate(placed.Path, false).Position()
		return nil, &placed
	}
	return handle, err
}

// Identify returns a resource's apiVersion and kind, with the errors of For.
func Identify(resource *tree.Value) (apiVersion, kind string, err error) {
	if resource.Kind() != tree.Object && !resource.IsUnknown() {
		return "", "", &LookupError{Diagnostic: diag.Diagnostic{Severity: diag.Error, Code: diag.CodeType,
			Position: resource.Pos().Position(), Message: "a resource must be an object with apiVersion, kind and metadata"}}
	}
	for _, key := range [...]string{"apiVersion", "kind"} {
		value := resource.Get(key)
		switch {
		case value.Text() != "":
		case resource.IsUnknown() || value.IsUnknown() || value == nil && resource.IsOpen():
			return "", "", ErrKindUnknown
		default:
			return "", "", unnamed(resource, key)
		}
	}
	return resource.Get("apiVersion").Text(), resource.Get("kind").Text(), nil
}

func unnamed(resource *tree.Value, key string) *LookupError {
	err := lookupError(nil, key, "required field is missing")
	err.Code, err.Position = diag.CodeRequired, resource.Locate(err.Path, false).Position()
	if value := resource.Get(key); !value.IsNull() && value.Kind() != tree.String {
		err.Code, err.Message = diag.CodeType, "is "+value.Describe()+", but must be a string"
	}
	for _, field := range resource.Fields() {
		if resource.Get(key) == nil && suggest.Closest(field.Key, slices.Values([]string{key})) != "" {
			err.Position, err.Help = field.Pos.Position(), "rename "+tree.Quote(field.Key)+" to "+tree.Quote(key)
			err.Suggestion = key
		}
	}
	return err
}
