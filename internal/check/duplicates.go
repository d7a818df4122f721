package check

import (
	"fmt"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
)

// An objectKey names an object in a cluster.
type objectKey struct{ group, kind, namespace, name string }

// firstLines holds the line at which a file first makes each object.
type firstLines map[objectKey]int

// repeated returns a warning if the file has made the same object before.
func (f firstLines) repeated(result *Result) diag.List {
	if result.Name == "" || result.IsSkippedOnRequest() || result.Value.Dig("metadata", "namespace").IsUnknown() {
		return nil
	}
	group, _ := kinds.SplitAPIVersion(result.APIVersion)
	key := objectKey{group, result.Kind, result.Namespace, result.Name}
	if isClusterScoped(result.Schema) {
		key.namespace = ""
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

func isClusterScoped(handle *kinds.Handle) bool {
	return handle != nil && handle.Kind().Scope == kinds.ClusterScoped
}
