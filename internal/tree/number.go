package tree

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

const (
	// precision is the number of bits at which Terraform keeps numbers.
	precision = 512
	// A float64 keeps every decimal of up to this many digits.
	floatDigits = 15
	// maxDigits bounds the cost of exact parsing. It is more than 512 bits hold.
	maxDigits = 400
)

// NewInt returns an integer.
func NewInt(n int64, pos Pos) *Value { return &Value{kind: Number, integer: n, pos: pos} }

// ParseNumber returns the exact value of a decimal number. It returns nil for
// other text, and for a number beyond float64, which no server could read.
func ParseNumber(text string, pos Pos) *Value {
	if strings.Trim(text, "0123456789+-.eE") != "" {
		return nil
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return NewInt(n, pos)
	}
	rounded, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil
	}
	if rounded == 0 || len(text) > maxDigits || len(text) <= floatDigits && math.Abs(rounded) < 1e15 {
		return NewFloat(rounded, pos)
	}
	exact, _, err := big.ParseFloat(text, 10, precision, big.ToNearestEven)
	if err != nil {
		return nil
	}
	return NewBigFloat(exact, pos)
}

// NewFloat returns the shortest decimal that reads back as f, or nil if f is
// not finite.
func NewFloat(f float64, pos Pos) *Value {
	switch {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return nil
	case f == math.Trunc(f) && math.Abs(f) < math.MaxInt64:
		return NewInt(int64(f), pos)
	}
	return &Value{kind: Number, text: strconv.FormatFloat(f, notation(f), -1, 64), pos: pos}
}

// NewBigFloat returns the shortest decimal that reads back as f, or nil if f is
// beyond float64.
func NewBigFloat(f *big.Float, pos Pos) *Value {
	if n, accuracy := f.Int64(); accuracy == big.Exact && f.IsInt() {
		return NewInt(n, pos)
	}
	rounded, _ := f.Float64()
	if rounded == 0 || math.IsInf(rounded, 0) {
		return NewFloat(rounded, pos)
	}
	return &Value{kind: Number, text: f.Text(notation(rounded), -1), pos: pos}
}

// notation picks plain digits or an exponent, at the sizes where JSON encoders do.
func notation(f float64) byte {
	if size := math.Abs(f); size < 1e-6 || size >= 1e21 {
		return 'e'
	}
	return 'f'
}

// Int returns a number that is whole and fits an int64.
func (v *Value) Int() (int64, bool) {
	if v.Kind() != Number || v.text != "" {
		return 0, false
	}
	return v.integer, true
}

// Float returns a number rounded as the API server would round it, and 0 for
// any other kind.
func (v *Value) Float() float64 {
	if n, whole := v.Int(); whole || v.Kind() != Number {
		return float64(n)
	}
	f, _ := strconv.ParseFloat(v.text, 64) // checked when the value was built
	return f
}

// BigFloat returns a number as Terraform would parse it.
func (v *Value) BigFloat() *big.Float {
	f := new(big.Float).SetPrec(precision)
	if n, whole := v.Int(); whole || v.Kind() != Number {
		return f.SetInt64(n)
	}
	f.SetString(v.text)
	return f
}

// Literal returns a scalar's text: a string as it is, and a number, a boolean
// or null as JSON writes it.
func (v *Value) Literal() string {
	switch v.Kind() {
	case Bool:
		return strconv.FormatBool(v.IsTrue())
	case Number:
		if v.text == "" {
			return strconv.FormatInt(v.integer, 10)
		}
		return v.text
	case Null:
		return "null"
	default:
		return v.Text()
	}
}

// IsWhole reports whether the value is a whole number of any size.
func (v *Value) IsWhole() bool { return v.Kind() == Number && (v.text == "" || v.BigFloat().IsInt()) }
