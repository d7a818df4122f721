package chart

import (
	"hash/crc32"
	"strconv"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// variant says what a render takes for all that is not known. What differs between two variants hangs on that.
type variant struct {
	// draw is 0 or 1.
	draw int
	// omitsUnknowns leaves each unknown value to its default, for a chart that refuses a stand-in.
	omitsUnknowns bool
	// altersSecrets changes each sensitive string and number.
	altersSecrets bool
}

// converter makes the plain Go data that templates see.
type converter struct {
	variant
	integers map[*tree.Value]bool
	// key is that of the value being converted.
	key string
	// hasOmitted is set if something unknown has no stand-in.
	hasOmitted bool
}

// plainMap converts a map in which all is known.
func plainMap(value *tree.Value) map[string]any { return new(converter).object(value, nil) }

func (c *converter) object(value, preset *tree.Value) map[string]any {
	c.hasOmitted = c.hasOmitted || value.IsOpen()
	fields := make(map[string]any, value.Len())
	for _, field := range value.Fields() {
		inner := preset.Get(field.Key)
		if field.Value.IsUnknown() && (c.omitsUnknowns || !isScalar(inner)) {
			c.hasOmitted = true
			continue
		}
		c.key = field.Key
		fields[field.Key] = c.convert(field.Value, inner)
	}
	return fields
}

// convert takes the type of a stand-in from preset, which is the chart's default.
func (c *converter) convert(value, preset *tree.Value) any {
	isInteger := c.integers[value]
	if c.altersSecrets && value.IsSensitive() && (value.Kind() == tree.String || value.Kind() == tree.Number) {
		value = altered(value)
	}
	switch value.Kind() {
	case tree.Object:
		return c.object(value, preset)
	case tree.List:
		items := make([]any, value.Len())
		for i, item := range value.Items() {
			items[i] = c.convert(item, nil)
		}
		return items
	case tree.Number:
		if number, isWhole := value.Int(); isWhole && isInteger {
			return number
		}
		return value.Float()
	case tree.Unknown:
		return c.standIn(preset)
	}
	return value.ToGo()
}

// standIn is made of digits, so that the two draws still differ if a template reads them as a number or a version.
func (c *converter) standIn(preset *tree.Value) any {
	switch preset.Kind() {
	case tree.Bool:
		return c.draw == 0
	case tree.Number:
		return float64([...]int{1, 2718}[c.draw])
	}
	return strconv.Itoa([...]int{1000, 27183}[c.draw] + int(crc32.ChecksumIEEE([]byte(c.key))%1000)) // so that two are seldom equal
}

// name returns the text of a release's name or namespace.
func (v variant) name(value *tree.Value, preset string) string {
	switch {
	case value.IsUnknown():
		return [...]string{"alpha", "omicron"}[v.draw]
	case value.Literal() == "" || value.IsNull():
		return preset
	}
	return value.Literal()
}

// common returns what two variants of a value agree on. All else is unknown.
func common(a, b *tree.Value) *tree.Value {
	switch {
	case a.Kind() == tree.Object && b.Kind() == tree.Object:
		shared := a.MapFields(func(field tree.Field) *tree.Value {
			if other := b.Get(field.Key); other != nil {
				return common(field.Value, other)
			}
			return nil
		})
		if shared.Len() < max(a.Len(), b.Len()) {
			return shared.AsOpen()
		}
		return shared
	case a.Kind() == tree.List && b.Kind() == tree.List && a.Len() == b.Len():
		return a.MapItems(func(i int, item *tree.Value) *tree.Value { return common(item, b.Items()[i]) })
	case tree.Equal(a, b):
		return a
	}
	return tree.NewUnknown(a.Pos())
}

// commonText shows a text of which two variants are known, such as "migrate-(unknown)".
func commonText(a, b string) string {
	if a == b {
		return a
	}
	// Whole words only, since two stand-ins may share a letter by chance.
	start, end := 0, 0
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if a[i] == '-' || a[i] == '.' {
			start = i + 1
		}
	}
	for i := 1; i <= min(len(a), len(b))-start && a[len(a)-i] == b[len(b)-i]; i++ {
		if a[len(a)-i] == '-' || a[len(a)-i] == '.' {
			end = i
		}
	}
	return a[:start] + "(unknown)" + a[len(a)-end:]
}
