package crdcheck

import (
	"crypto/sha256"
	"strconv"
	"sync"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// Memo remembers the CRDs that the server's validation has accepted. That is the larger part of
// judging a chart, and each cluster that has the chart sends the same CRDs with other labels.
// The zero Memo is ready, and safe for concurrent use.
type Memo struct{ accepted sync.Map }

// keyOf covers all that the verdict on a CRD hangs on.
func keyOf(crd, stored *tree.Value, minor int) [sha256.Size]byte {
	text := strconv.AppendInt(nil, int64(minor), 10)
	for _, side := range [...]*tree.Value{crd, stored} {
		metadata := side.Get("metadata")
		for _, part := range [...]*tree.Value{metadata.Get("name"), metadata.Dig("annotations", "api-approved.kubernetes.io"), side.Get("spec"), side.Get("status")} {
			text = part.AppendIdentity(append(text, ';'))
		}
	}
	return sha256.Sum256(text)
}
