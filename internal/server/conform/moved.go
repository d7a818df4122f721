package conform

import "github.com/morphcheck/morphcheck/internal/server/stored"

// These stand here until their callers use package stored.
var (
	Defaults = stored.SchemaDefaults
	Quantity = stored.Quantity
)
