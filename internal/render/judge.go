package render

import (
	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A Judge gives the server's verdict on one value, in the cluster that it goes to. It is safe for concurrent use.
type Judge func(Request) Verdict

// Request is what a client is about to send.
type Request struct {
	Value *tree.Value
	// Old is the stored object, if the renderer knows it. Otherwise the base is asked.
	Old *tree.Value
	// Create is set if the object is certainly new, so that the base is not asked.
	Create bool
	// Found is what reading Value has found, which joins the verdict.
	Found diag.List
	// Client is nil for kubectl, which sends as --apply says.
	Client *client.Client
}

// Verdict is the answer to a Request, before --ignore has dropped anything.
type Verdict struct {
	APIVersion, Kind string
	// Value is what was judged, and Written what the request had, if that differs.
	Value, Written *tree.Value
	// Schema is nil if the value was not judged. Skip and Reason then say why.
	Schema *kinds.Handle
	// Registry is the one that has the schema.
	Registry    *kinds.Registry
	Skip        Skip
	Reason      string
	Diagnostics diag.List
	// Old is the object of the base that the value updates, or that IsReplaced.
	Old        *tree.Value
	IsReplaced bool
	// AsNew completes "judged as new, since", if the cluster may hold the object all the same.
	AsNew string
	// Stored is what the server would store, if the run asks for that.
	Stored *tree.Value
}
