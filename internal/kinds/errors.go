package kinds

import (
	"errors"
	"fmt"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// The reasons for a LookupError. Package schema says what each matches.
var (
	ErrNoSchema        = errors.New("no schema for this kind")
	ErrUnknownKind     = errors.New("unknown kind")
	ErrUnservedVersion = errors.New("this version of the kind is not served")
	ErrBrokenSchema    = errors.New("the schema cannot be used")
)

// LookupError says why there is no schema, as a diagnostic at apiVersion or kind.
type LookupError struct {
	diag.Diagnostic
	// NearMiss is set if the kind is one typo away from another of its group,
	// and all of the group's kinds are known.
	NearMiss bool

	reason error
	custom bool // a CRD could define the kind
}

// Unwrap gives errors.As the diagnostic.
func (e *LookupError) Unwrap() error { return e.Diagnostic }

// Is reports whether target is the reason for the error.
func (e *LookupError) Is(target error) bool {
	return target == e.reason || e.custom && target == ErrNoSchema
}

// LacksOnlySchema reports whether an error of Lookup is for a custom kind that may
// well exist: one to pull a schema for, or to skip, and no mistake in the manifest.
func LacksOnlySchema(err error) bool {
	var missing *LookupError
	return errors.As(err, &missing) && missing.custom && !missing.NearMiss
}

// UnknownDefinition is the error for a name that no OpenAPI document defines.
func UnknownDefinition(name, suggestion string) *LookupError {
	return &LookupError{reason: ErrNoSchema, Diagnostic: diag.Diagnostic{Severity: diag.Error, Code: diag.CodeMissingSchema,
		Message: "no document defines " + tree.Quote(name), Suggestion: suggestion}}
}

// BrokenDefinition is the error for a named schema that cannot be built.
func BrokenDefinition(name string, cause error) *LookupError {
	err := unusable(name, cause)
	err.Path = nil
	return err
}

func lookupError(reason error, field, format string, args ...any) *LookupError {
	return &LookupError{reason: reason, Diagnostic: diag.Diagnostic{Severity: diag.Error, Code: diag.CodeMissingSchema,
		Path: diag.Path{diag.Key(field)}, Message: fmt.Sprintf(format, args...)}}
}

func unknownKind(apiVersion, kind string) *LookupError {
	return lookupError(ErrUnknownKind, "kind", "no schema for %s in %s", tree.Quote(kind), tree.Quote(apiVersion))
}

func conflict(kind string, a, b *Entry) *LookupError {
	err := lookupError(ErrBrokenSchema, "kind", "%s is defined differently in %s and in %s", tree.Quote(kind), a.Origin, b.Origin)
	err.Help = "load only one of the two"
	return err
}

func unusable(kind string, cause error) *LookupError {
	return lookupError(ErrBrokenSchema, "kind", "the schema of %s cannot be used: %v", tree.Quote(kind), cause)
}
