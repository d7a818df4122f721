package conform

import (
	"encoding/base64"
	"math"
	"time"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// decodable checks that a built-in kind's scalar decodes into its Go type.
func (w *walker) decodable(v *tree.Value, node *kinds.Node) *tree.Value {
	var expected, help string
	n, whole := v.Int()
	beyondInt32 := whole && (n > math.MaxInt32 || n < math.MinInt32)
	switch {
	case node.Shape == kinds.Quantity:
		if _, parses := stored.Quantity(v); !parses {
			expected, help = "a quantity", "write a number with an optional suffix: m, k, M, G, T, or Ki, Mi, Gi, Ti"
		}
	case beyondInt32 && (node.Shape == kinds.IntOrString || node.Format == "int32" && (w.Convert || w.createOnly)):
		expected = "a 32-bit integer"
	case beyondInt32 && node.Format == "int32":
		w.CreateRefusesf(diag.CodeValue, "%s does not fit in 32 bits: create refuses it, and server-side apply wraps it around", v.Show())
	case node.Format == "byte":
		if _, err := base64.StdEncoding.DecodeString(v.Text()); err != nil {
			expected, help = "padded base64", "encode it; a Secret takes plain text under stringData"
		}
	case node.Format == "date-time":
		if _, err := time.Parse(time.RFC3339, v.Text()); err != nil && w.inCustomTimestamp() {
			w.CreateRefusesf(diag.CodeValue, "%s is no time: create refuses it, and server-side apply drops it", v.Show())
			return tree.NewNull(v.Pos())
		} else if err != nil {
			expected = "a time like 2030-01-31T12:00:00Z"
		}
	case node.Format == "date-time-micro":
		if _, err := time.Parse(stored.MicroTimeLayout, v.Text()); err != nil {
			expected = "a time like 2030-01-31T12:00:00.000000Z"
		}
	}
	if expected == "" {
		return v
	}
	w.Errorf(diag.CodeValue, "is %s, but must be %s", v.Describe(), expected).WithHelp(help)
	return tree.NewUnknown(v.Pos())
}

// inCustomTimestamp reports whether the walk is at a time in a custom resource's
// own metadata, which server-side apply overwrites without reading it.
func (w *walker) inCustomTimestamp() bool {
	return w.custom && !w.createOnly && len(w.Path()) == 2 && w.Path()[0] == diag.Key("metadata")
}
