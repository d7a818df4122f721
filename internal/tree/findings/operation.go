package findings

import "github.com/morphcheck/morphcheck/diag"

// Operation is how an object reaches the API server. Create and server-side apply
// decode a request differently, so each refuses a few things that the other takes.
type Operation uint8

const (
	// CreateOrApply stands for a manifest of which that is not known.
	CreateOrApply Operation = iota
	// Apply is server-side apply.
	Apply
	// Create is a create or an update of the whole object, as in client-side apply.
	Create
)

// ApplyRefusesf reports what only server-side apply refuses: an error under Apply,
// a warning if the operation is not known, and nothing under Create.
func (c *Collector) ApplyRefusesf(code diag.Code, format string, args ...any) *Finding {
	if c.Operation == Create {
		return &Finding{content: content{Severity: diag.Warning}}
	}
	finding := c.Errorf(code, format, args...)
	finding.oneSided = true
	if c.Operation == CreateOrApply {
		finding.Severity = diag.Warning
		finding.Message += " (server-side apply refuses this; create accepts it)"
	}
	return finding
}

// CreateRefusesf reports what only create refuses. That is an error under Create,
// and otherwise a warning, since server-side apply then loses the value.
func (c *Collector) CreateRefusesf(code diag.Code, format string, args ...any) *Finding {
	finding := c.Errorf(code, format, args...)
	if finding.oneSided = c.Operation != Create; finding.oneSided {
		finding.Severity = diag.Warning
	}
	return finding
}
