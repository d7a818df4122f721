package engine

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"text/template"
	"time"
)

// The limits of one render. docs/helm.md states them.
const (
	longestRender = 20 * time.Second
	mostSteps     = 10_000_000
	deepestCall   = 1000
	deepestValue  = 1000
	largestValue  = 64 << 20
	mostSpent     = 512 << 20

	// itemBytes is what an item of a list or a map counts, and parsedBytes a byte that tpl parses.
	itemBytes   = 16
	parsedBytes = 16
)

// limitError says which limit a render has passed.
type limitError string

func (e limitError) Error() string { return string(e) }

var (
	errTime       = limitError(fmt.Sprintf("rendering takes longer than the limit of %v", longestRender))
	errSteps      = limitError(fmt.Sprintf("rendering takes more than the limit of %d million steps", mostSteps/1_000_000))
	errCallDepth  = limitError(fmt.Sprintf("templates call each other deeper than the limit of %d levels", deepestCall))
	errValueDepth = limitError(fmt.Sprintf("a value holds itself, or is nested deeper than the limit of %d levels", deepestValue))
	errValueSize  = limitError(fmt.Sprintf("a value or a template's output is larger than the limit of %d MiB", largestValue>>20))
	errSpent      = limitError(fmt.Sprintf("rendering makes more than the limit of %d MiB of text and lists", mostSpent>>20))
)

func (r *run) step() error {
	switch r.steps++; {
	case r.steps > mostSteps:
		return errSteps
	case r.depth > deepestCall:
		return errCallDepth
	case r.steps%64 == 0 && r.ctx.Err() != nil:
		return errTime
	}
	return nil
}

func (r *run) spend(bytes int) error {
	if r.spent += bytes; r.spent > mostSpent {
		return errSpent
	}
	return nil
}

// printable names the function that guardPrinting calls. The parser does not know it.
const printable = "_printable"

// shallow are the functions that neither look deep into their arguments nor make anything large.
var shallow = setOf(`default empty coalesce all any ternary required fail dict list tuple get set unset hasKey dig pluck pick omit keys values
	first last mustFirst mustLast kindIs kindOf typeIs typeOf typeIsLike contains hasPrefix hasSuffix trim trimAll trimPrefix trimSuffix trunc`)

// collecting are the functions that put their arguments in a new list, without looking deep into them.
var collecting = setOf(`append push prepend mustAppend mustPush mustPrepend concat rest initial reverse compact slice`)

// merging are the functions that put their other arguments into the first.
var merging = setOf(`merge mergeOverwrite mustMerge mustMergeOverwrite`)

func setOf(names string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		set[name] = true
	}
	return set
}

// limit makes each function refuse what is too large, before it is made where that can be foreseen.
// Go turns a function's panic into its error.
func (r *run) limit(functions template.FuncMap) {
	for name, function := range functions {
		if !shallow[name] {
			functions[name] = r.limited(name, reflect.ValueOf(function))
		}
	}
	// A reflect.Value stays addressable, which decides whether it prints with its String method.
	functions[printable] = func(value reflect.Value) (_ reflect.Value, err error) {
		if value.Kind() == reflect.Map || value.Kind() == reflect.Slice {
			_, err = sizeOf(value.Interface())
		}
		return value, err
	}
	if !r.isChild { // where a stack overflow would end the caller's program
		functions["set"] = func(dict map[string]any, key string, value any) (map[string]any, error) {
			dict[key] = value
			_, err := sizeOf(value)
			return dict, err
		}
	}
}

func (r *run) limited(name string, function reflect.Value) any {
	call, foresee, looksDeep, merges := function.Call, foreseen[name], !collecting[name], merging[name]
	if function.Type().IsVariadic() {
		call = function.CallSlice
	}
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	return reflect.MakeFunc(function.Type(), func(args []reflect.Value) []reflect.Value {
		for _, arg := range args {
			if looksDeep && arg.Kind() != reflect.String {
				_, err := sizeOf(arg.Interface())
				check(err)
			}
		}
		if foresee != nil && foresee(args) > largestValue {
			panic(errValueSize)
		}
		results := call(args)
		made := ownSize(results[0])
		if merges || strings.HasSuffix(name, "eepCopy") {
			size, err := sizeOf(results[0].Interface())
			if check(err); !merges {
				made = size
			}
		}
		if made > largestValue {
			panic(errValueSize)
		}
		check(r.spend(made))
		check(r.step())
		return results
	}).Interface()
}

// ownSize is the size of a result without what it shares with the arguments.
func ownSize(value reflect.Value) int {
	if value.Kind() == reflect.Interface {
		value = value.Elem()
	}
	switch value.Kind() {
	case reflect.String:
		return value.Len()
	case reflect.Slice, reflect.Map:
		return itemBytes * value.Len()
	default:
		return 0
	}
}

// sizeOf measures a value as if it shared nothing, which is how it prints. It stops at the limits.
func sizeOf(value any) (int, error) {
	var m measure
	m.add(value, 0)
	return m.size, m.err
}

type measure struct {
	size int
	err  error
}

func (m *measure) add(value any, depth int) bool {
	switch m.size += itemBytes; {
	case depth > deepestValue:
		m.err = errValueDepth
	case m.size > largestValue:
		m.err = errValueSize
	}
	if m.err != nil {
		return false
	}
	switch value := value.(type) {
	case string:
		m.size += len(value)
	case nil, bool, int, int64, float64, []byte:
	case map[string]any:
		for key, item := range value {
			if m.size += len(key); !m.add(item, depth+1) {
				return false
			}
		}
	default:
		if other := reflect.ValueOf(value); other.Kind() == reflect.Slice || other.Kind() == reflect.Map {
			for _, item := range other.Seq2() {
				if !m.add(item.Interface(), depth+1) {
					return false
				}
			}
		}
	}
	return true
}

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
	return map[string]func([]reflect.Value) float64{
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
