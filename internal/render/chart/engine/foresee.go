package engine

import (
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
)

// foreseen gives the size of the result, for the functions that can make far more than they are given.
var foreseen = func() map[string]func([]reflect.Value) float64 {
	number := func(arg reflect.Value) float64 { return float64(arg.Int()) }
	length := func(arg reflect.Value) float64 { return float64(ownSize(arg)) }
	span := func(from, to, by float64) float64 { return itemBytes * math.Abs(to-from) / max(math.Abs(by), 1) }
	counted := func(args []reflect.Value) float64 { return number(args[0]) }
	indented := func(args []reflect.Value) float64 {
		return number(args[0]) * float64(1+strings.Count(args[1].String(), "\n"))
	}
	replaced := func(args []reflect.Value) float64 {
		if most := length(args[1]) * length(args[2]); most <= largestValue {
			return most
		}
		pattern, err := regexp.Compile(args[0].String())
		if err != nil {
			return 0
		}
		enough := 1 + largestValue/args[2].Len()
		return float64(len(pattern.FindAllStringIndex(args[1].String(), enough))) * length(args[2])
	}
	decoded := func(args []reflect.Value) float64 { return itemBytes * length(args[0]) / 2 }
	matched := func(args []reflect.Value) float64 { return itemBytes * length(args[1]) }
	cut := func(args []reflect.Value) float64 {
		return itemBytes * float64(strings.Count(args[len(args)-1].String(), args[0].String()))
	}
	return map[string]func([]reflect.Value) float64{
		"fromYaml": decoded, "fromYamlArray": decoded, "fromJson": decoded, "mustFromJson": decoded, "fromJsonArray": decoded, "fromToml": decoded,
		"regexSplit": matched, "mustRegexSplit": matched, "regexFindAll": matched, "mustRegexFindAll": matched,
		"split": cut, "splitn": cut, "splitList": cut,
		"randAlpha": counted, "randAlphaNum": counted, "randAscii": counted, "randNumeric": counted, "randBytes": counted,
		"indent": indented, "nindent": indented,
		"regexReplaceAll": replaced, "mustRegexReplaceAll": replaced, "regexReplaceAllLiteral": replaced, "mustRegexReplaceAllLiteral": replaced,
		"repeat":    func(args []reflect.Value) float64 { return number(args[0]) * length(args[1]) },
		"until":     func(args []reflect.Value) float64 { return span(0, number(args[0]), 1) },
		"untilStep": func(args []reflect.Value) float64 { return span(number(args[0]), number(args[1]), number(args[2])) },
		"seq": func(args []reflect.Value) float64 {
			switch bounds := args[0]; bounds.Len() {
			case 1:
				return span(1, number(bounds.Index(0)), 1)
			case 2:
				return span(number(bounds.Index(0)), number(bounds.Index(1)), 1)
			case 3:
				return span(number(bounds.Index(0)), number(bounds.Index(2)), number(bounds.Index(1)))
			}
			return 0
		},
		"replace": func(args []reflect.Value) float64 {
			return float64(strings.Count(args[2].String(), args[0].String())) * length(args[1])
		},
		"join":     func(args []reflect.Value) float64 { return length(args[0]) * length(args[1]) / itemBytes },
		"wrapWith": func(args []reflect.Value) float64 { return length(args[1]) * length(args[2]) / max(number(args[0]), 1) },
		"printf":   func(args []reflect.Value) float64 { return widthsIn(args[0].String()) },
	}
}()

// widthsIn adds up the widths of a format, such as the 8 of "%8d".
func widthsIn(format string) (sum float64) {
	for _, verb := range strings.Split(format, "%")[1:] {
		verb = strings.TrimLeft(verb, "+-# .")
		width, _ := strconv.ParseFloat(verb[:len(verb)-len(strings.TrimLeft(verb, "0123456789"))], 64)
		sum += width
	}
	return sum
}
