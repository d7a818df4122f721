package partial

import (
	"strconv"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// An unknown may have a symbol, such as "var.namespace". Two values with one
// symbol will be equal, whatever they turn out to be.

// longestSymbol keeps templates of templates from growing their symbols without end.
const longestSymbol = 1024

// Symbol returns what stands for a string or an unknown, or "" if nothing does.
func (v *Value) Symbol() string {
	switch {
	case v.symbol != nil:
		return *v.symbol
	case v.IsText() && len(v.text) <= longestSymbol:
		return strconv.Quote(v.text)
	}
	return ""
}

// WithSymbol names a value that is unknown, or a string with holes. "" takes its symbol away.
func (v *Value) WithSymbol(symbol string) *Value {
	if len(symbol) > longestSymbol {
		symbol = ""
	}
	if !v.HasUnknown() || v.kind != tree.Unknown && v.kind != tree.String || symbol == "" && v.symbol == nil {
		return v
	}
	v = v.clone()
	if v.symbol = nil; symbol != "" {
		v.symbol = &symbol
	}
	return v
}

// JoinSymbols returns the symbol of what is made of these parts in one way, or "" if one has none.
func JoinSymbols(way string, parts ...*Value) string {
	joined := way + "("
	for _, part := range parts {
		if part.Symbol() == "" || len(joined) > longestSymbol {
			return ""
		}
		joined += part.Symbol() + ","
	}
	return joined + ")"
}
