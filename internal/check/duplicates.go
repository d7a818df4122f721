package check

import (
	"fmt"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/object"
)

// firstLines holds the line at which a file first makes each object.
type firstLines map[object.ID]int

// repeated returns a warning if the file has made the same object before.
func (f firstLines) repeated(result *Result) diag.List {
	scope := kinds.UnknownScope
	if kind := result.Schema.Kind(); kind != nil {
		scope = kind.Scope
	}
	key, isKnown := object.IDOf(result.Value, scope)
	if !isKnown || result.IsSkippedOnRequest() {
		return nil
	}
	first, seen := f[key]
	if !seen {
		f[key] = result.Line
		return nil
	}
	path := diag.Path{diag.Key("metadata"), diag.Key("name")}
	return diag.List{{Severity: diag.Warning, Code: diag.CodeDuplicate, Path: path, Position: result.Value.Locate(path, false).Position(),
		Message: fmt.Sprintf("the same object is written at line %d, and this one overwrites it", first), Help: "rename or remove one of the two"}}
}
