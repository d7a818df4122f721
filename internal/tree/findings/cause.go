package findings

import (
	"iter"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/morphcheck/morphcheck/diag"
)

// Cause is how the API server's own error gives a finding. What is empty follows from the diagnostic.
type Cause struct {
	Type field.ErrorType
	// Field is set where the server names another field than the finding, in its spelling.
	Field string
	// Reason is that of the whole response, where a policy chooses one.
	Reason string
}

// As gives the finding the server's type of cause.
func (f *Finding) As(cause field.ErrorType) *Finding {
	f.Cause.Type = cause
	return f
}

// All yields each finding in the order of the checks, without its position.
func (c *Collector) All() iter.Seq2[diag.Diagnostic, Cause] {
	return func(yield func(diag.Diagnostic, Cause) bool) {
		for _, finding := range c.found {
			if !yield(diag.Diagnostic(finding.content), finding.Cause) {
				return
			}
		}
	}
}
