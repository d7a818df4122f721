package diff

import "github.com/morphcheck/morphcheck/internal/server/stored"

// These stand here until their callers use package stored.
var (
	Same    = stored.Same
	Omitted = stored.Omitted
)
