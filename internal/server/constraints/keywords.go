package constraints

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	openapi "k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// The first releases whose servers check these formats.
const (
	nameFormatsSince   = 35
	numberFormatsSince = 36
)

func (w *walker) enum(v *tree.Value, node *kinds.Node) {
	if len(node.Enum) == 0 || !w.known(v) {
		return
	}
	if slices.ContainsFunc(node.Enum, func(allowed *tree.Value) bool { return isEnumMember(v, allowed) }) {
		return
	}
	finding := w.block(diag.CodeValue, func() string {
		const shown = 12
		var choices []string
		for _, allowed := range node.Enum[:min(len(node.Enum), shown)] {
			choices = append(choices, allowed.Show())
		}
		if more := len(node.Enum) - shown; more > 0 {
			choices = append(choices, fmt.Sprintf("and %d more", more))
		}
		return "is " + v.Show() + ", but must be one of " + strings.Join(choices, ", ")
	}).As(field.ErrorTypeNotSupported)
	if w.trial == nil && !v.IsSensitive() && w.suggestions.Spend() {
		finding.Suggest(suggest.Closest(v.Text(), slices.Values(tree.NewList(node.Enum, tree.Pos{}).Strings())))
	}
}

// isEnumMember has the server's two quirks: null matches nothing, even a listed
// null, and a fraction is cut off before it is compared with an integer.
func isEnumMember(v, allowed *tree.Value) bool {
	_, whole := v.Int()
	if n, listsInteger := allowed.Int(); listsInteger && v.Kind() == tree.Number && !whole {
		return math.Trunc(v.Float()) == float64(n)
	}
	return !v.IsNull() && tree.Equal(allowed, v)
}

// The causes for a value below its least size. The oldest k8s.io/apimachinery that we support lacks them.
const (
	TooFew   field.ErrorType = "FieldValueTooFew"
	TooShort field.ErrorType = "FieldValueTooShort"
)

// Before this release, the server calls such a value merely invalid.
const tooFewSince = 38

func (w *walker) size(size int, minimum, maximum *int64, unit string) {
	tooSmall, tooLarge := TooFew, field.ErrorTypeTooMany
	if unit == "character" {
		tooSmall, tooLarge = TooShort, field.ErrorTypeTooLong
	}
	has := func() string {
		if size == 1 {
			return "has 1 " + unit
		}
		return fmt.Sprintf("has %d %ss", size, unit)
	}
	if minimum != nil && int64(size) < *minimum {
		finding := w.refuse(diag.CodeValue, func() string { return fmt.Sprintf("%s, but must have at least %d", has(), *minimum) })
		if w.minor >= tooFewSince {
			finding.As(tooSmall)
		}
	}
	if maximum != nil && int64(size) > *maximum {
		w.block(diag.CodeValue, func() string { return fmt.Sprintf("%s, but may have at most %d", has(), *maximum) }).As(tooLarge)
	}
}

func (w *walker) unique(list *tree.Value) {
	seen := map[string]bool{}
	for i, item := range list.Items() {
		identity := string(item.AppendIdentity(nil))
		if seen[identity] {
			w.refuse(diag.CodeValue, func() string { return "repeats an earlier item" }).Below(diag.Index(i))
		}
		seen[identity] = true
	}
}

func (w *walker) text(v *tree.Value, node *kinds.Node) {
	if node.Format != "" {
		if wanted := formatName(node.Format, w.minor); wanted != "" && !strfmt.Default.Validates(node.Format, v.Text()) {
			w.block(diag.CodeValue, func() string { return "is " + v.Show() + ", but must be " + wanted }).As(field.ErrorTypeTypeInvalid)
		}
	}
	c := node.Constraints
	if c == nil {
		return
	}
	length, blockers := utf8.RuneCountInString(v.Text()), w.blockers
	w.size(length, c.MinLength, c.MaxLength, "character")
	if c.Regexp == nil || w.blockers > blockers || c.MinLength != nil && int64(length) < *c.MinLength {
		return
	}
	switch pattern, err := c.Regexp(); {
	case err != nil:
		w.refuse(diag.CodeMissingSchema, func() string { return "the schema's pattern cannot be used: " + tree.Shorten(err.Error(), 200) })
	case !pattern.MatchString(v.Text()):
		w.refuse(diag.CodeValue, func() string {
			return "is " + v.Show() + ", but must match the pattern " + tree.Shorten(c.Pattern, 200)
		})
	}
}

// formatName describes a format that the server checks, and is empty for the others.
func formatName(format string, minor int) string {
	switch name := strings.ReplaceAll(format, "-", ""); name {
	case "datetime":
		return "a time like 2030-01-31T12:00:00Z"
	case "date":
		return "a date like 2030-01-31"
	case "duration":
		return "a duration like 1h30m"
	case "byte":
		return "padded base64"
	case "uri":
		return "a URI with a scheme, or an absolute path"
	case "bsonobjectid", "email", "hostname", "ipv4", "ipv6", "cidr", "mac", "uuid", "uuid3", "uuid4", "uuid5",
		"isbn", "isbn10", "isbn13", "creditcard", "ssn", "hexcolor", "rgbcolor":
		return "in the format " + name
	case "k8sshortname", "k8slongname":
		if minor >= nameFormatsSince {
			return "in the format " + format
		}
	}
	return ""
}

func (w *walker) number(v *tree.Value, node *kinds.Node) {
	must := func(format string, args ...any) {
		w.refuse(diag.CodeValue, func() string { return "is " + v.Show() + ", but must " + fmt.Sprintf(format, args...) })
	}
	if size := v.Float(); w.minor >= numberFormatsSince &&
		(node.Shape == kinds.Integer && node.Format == "int32" && (size > math.MaxInt32 || size < math.MinInt32) ||
			node.Shape == kinds.Number && node.Format == "float" && math.Abs(size) > math.MaxFloat32) {
		must("fit in 32 bits")
	}
	c := node.Constraints
	if c == nil {
		return
	}
	if c.Minimum != nil && openapi.MinimumNativeType("", "", comparableWith(v, c.Minimum), c.Minimum.Float(), c.ExclusiveMinimum) != nil {
		must("be %s %s", map[bool]string{true: "more than", false: "at least"}[c.ExclusiveMinimum], c.Minimum.Show())
	}
	if c.Maximum != nil && openapi.MaximumNativeType("", "", comparableWith(v, c.Maximum), c.Maximum.Float(), c.ExclusiveMaximum) != nil {
		must("be %s %s", map[bool]string{true: "less than", false: "at most"}[c.ExclusiveMaximum], c.Maximum.Show())
	}
	if c.MultipleOf == nil || openapi.MultipleOfNativeType("", "", v.ToGo(), c.MultipleOf.Float()) == nil {
		return
	}
	if _, whole := v.Int(); whole && c.MultipleOf.Float() < 1 {
		must("have a fraction: the server refuses every whole number where multipleOf is %s", c.MultipleOf.Show())
	} else {
		must("be a multiple of %s", c.MultipleOf.Show())
	}
}

// comparableWith returns a number as the server holds it, unless the bound would
// overflow the integer comparison.
func comparableWith(v, bound *tree.Value) any {
	if math.Abs(bound.Float()) >= math.MaxInt64 {
		return v.Float()
	}
	return v.ToGo()
}
