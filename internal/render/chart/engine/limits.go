package engine

import (
	"fmt"
	"reflect"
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
var shallow = setOf(`default empty coalesce all any ternary required fail get set unset hasKey dig
	first last mustFirst mustLast kindIs kindOf typeIs typeOf typeIsLike contains hasPrefix hasSuffix trim trimAll trimPrefix trimSuffix trunc`)

// collecting are the functions that put their arguments in a new list or map, without looking deep into them.
var collecting = setOf(`dict list tuple pluck pick omit keys values
	append push prepend mustAppend mustPush mustPrepend concat rest initial reverse compact slice`)

// merging are the functions that put their other arguments into the first.
var merging = setOf(`merge mergeOverwrite mustMerge mustMergeOverwrite`)

// building are the functions whose result is new all the way down.
var building = setOf(`deepCopy mustDeepCopy fromYaml fromYamlArray fromJson mustFromJson fromJsonArray fromToml`)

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
	call, foresee, looksDeep, merges, builds := function.Call, foreseen[name], !collecting[name], merging[name], building[name]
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
		if merges || builds {
			size, err := sizeOf(results[0].Interface())
			if check(err); builds {
				made = 4 * size // small maps take far more than they print
			}
		}
		if ownSize(results[0]) > largestValue {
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
	case reflect.Slice:
		return itemBytes * (1 + value.Len())
	case reflect.Map:
		return 3 * itemBytes * max(8, value.Len()) // as Go lays one out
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
