package engine

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/morphcheck/morphcheck/internal/suggest"
)

// Violation is a value that breaks a values.schema.json. Its message shows no value.
type Violation struct {
	// Chart is the number of the chart that has the schema.
	Chart int
	// Path leads from the root of the values, with an index as its digits.
	Path                []string
	Message, Suggestion string
	Fault               Fault
}

// Fault says what a Violation is about.
type Fault uint8

// The faults.
const (
	// InValue is for the value itself, and InParts for something in it, such as a missing key.
	InValue Fault = iota
	InParts
	InKey
	// InSchema is for a schema that cannot be compiled.
	InSchema
)

// LacksKey starts the message for a required key.
const LacksKey = "must have the key "

type compiledSchema struct {
	schema *jsonschema.Schema
	err    error
	// unread are the documents that the schema refers to.
	unread *unreadDocuments
}

const schemaURL = "file:///values.schema.json"

// unreadDocuments is a loader that reads nothing. Each document allows any value, at each of the pointers.
type unreadDocuments struct {
	pointers [][]string
	urls     []string
}

func (u *unreadDocuments) Load(url string) (any, error) {
	u.urls = append(u.urls, url)
	document := map[string]any{}
	for _, pointer := range u.pointers {
		at := document
		for _, key := range pointer {
			if at[key] == nil {
				at[key] = map[string]any{}
			}
			at = asMap(at[key])
		}
	}
	return document, nil
}

func (u *unreadDocuments) notePointers(schema any) {
	switch schema := schema.(type) {
	case []any:
		for _, item := range schema {
			u.notePointers(item)
		}
	case map[string]any:
		reference, _ := schema["$ref"].(string)
		if url, pointer, has := strings.Cut(reference, "#/"); has && url != "" {
			u.pointers = append(u.pointers, strings.Split(pointer, "/"))
		}
		for _, inner := range schema {
			u.notePointers(inner)
		}
	}
}

func compileSchema(text []byte) compiledSchema {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return compiledSchema{err: err}
	}
	compiled := compiledSchema{unread: &unreadDocuments{}}
	compiled.unread.notePointers(document)
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(compiled.unread)
	if compiled.err = compiler.AddResource(schemaURL, document); compiled.err == nil {
		compiled.schema, compiled.err = compiler.Compile(schemaURL)
	}
	return compiled
}

func (s scope) violations() []Violation {
	chart := s.chart
	if chart.Schema == nil {
		return nil
	}
	chart.compile.Do(func() { chart.compiled = compileSchema(chart.Schema) })
	if err := chart.compiled.err; err != nil {
		if chart.compiled.unread != nil && len(chart.compiled.unread.urls) > 0 {
			return nil // what was not read may be the cause
		}
		return []Violation{{Chart: chart.Number, Fault: InSchema, Message: strings.ReplaceAll(err.Error(), "file:///", "")}}
	}
	values, _ := s.dot["Values"].(common.Values)
	var failed *jsonschema.ValidationError
	if !errors.As(chart.compiled.schema.Validate(values.AsMap()), &failed) {
		return nil
	}
	violations := chart.compiled.explain(failed)
	for i := range violations {
		violations[i].Chart, violations[i].Path = chart.Number, slices.Concat(s.keys, violations[i].Path)
	}
	slices.SortFunc(violations, func(a, b Violation) int {
		return cmp.Or(slices.Compare(a.Path, b.Path), strings.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(violations, func(a, b Violation) bool { return slices.Equal(a.Path, b.Path) && a.Message == b.Message })
}

// explain returns the innermost causes of an error.
func (c compiledSchema) explain(failed *jsonschema.ValidationError) (violations []Violation) {
	one := func(fault Fault, message string) []Violation {
		return []Violation{{Path: failed.InstanceLocation, Fault: fault, Message: message}}
	}
	switch cause := failed.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, inner := range failed.Causes {
			violations = append(violations, c.explain(inner)...)
		}
		return violations
	case *kind.AdditionalProperties:
		for _, key := range cause.Properties {
			violations = append(violations, Violation{Path: append(slices.Clip(failed.InstanceLocation), key), Fault: InKey,
				Message: "is no key that is allowed here", Suggestion: suggest.Closest(key, maps.Keys(c.propertiesAt(failed.InstanceLocation)))})
		}
		return violations
	case *kind.AnyOf, *kind.OneOf, *kind.Not:
		if len(failed.Causes) > 0 {
			return c.explainChoice(failed)
		}
		if len(c.unread.urls) > 0 {
			return nil // a schema that was not read fits everything
		}
		return one(InParts, "fits a form that it must not, or more than one")
	case *kind.Required:
		return one(InParts, LacksKey+strings.Join(cause.Missing, " and "))
	case *kind.DependentRequired, *kind.Dependency, *kind.MinProperties, *kind.Contains, *kind.MinContains, *kind.UniqueItems:
		return one(InParts, cause.LocalizedString(message.NewPrinter(language.English)))
	}
	return one(InValue, demandOf(failed.ErrorKind))
}

// explainChoice follows the one form that has the value's type, or else says what each form demands.
func (c compiledSchema) explainChoice(failed *jsonschema.ValidationError) []Violation {
	var ofItsType [][]Violation
	var demands []string
	for _, form := range failed.Causes {
		violations := c.explain(form)
		if len(violations) == 0 {
			return nil
		}
		first, below := violations[0], ""
		if len(first.Path) > len(failed.InstanceLocation) {
			below = strings.Join(first.Path[len(failed.InstanceLocation):], ".") + " "
		}
		if below != "" || !strings.HasPrefix(first.Message, wrongType) {
			ofItsType = append(ofItsType, violations)
		}
		demands = append(demands, below+first.Message)
	}
	if len(ofItsType) == 1 {
		return ofItsType[0]
	}
	return []Violation{{Path: failed.InstanceLocation, Fault: InParts, Message: "fits none of its forms: " + strings.Join(slices.Compact(demands), "; or ")}}
}

func (c compiledSchema) propertiesAt(path []string) map[string]*jsonschema.Schema {
	schema := c.schema
	for i := 0; schema != nil; i++ {
		if schema.Ref != nil {
			schema = schema.Ref
		}
		if i == len(path) {
			return schema.Properties
		}
		schema = schema.Properties[path[i]]
	}
	return nil
}

const wrongType = "must be of type "

// demandOf words what the schema asks. The library's own messages quote the value.
func demandOf(cause jsonschema.ErrorKind) string {
	bound := func(words string, number *big.Rat) string {
		nearest, _ := number.Float64()
		return fmt.Sprint("must be ", words, " ", nearest)
	}
	switch cause := cause.(type) {
	case *kind.Type:
		return wrongType + strings.Join(cause.Want, " or ") + ", not " + cause.Got
	case *kind.Enum, *kind.Const:
		return strings.TrimPrefix(cause.LocalizedString(message.NewPrinter(language.English)), "value ")
	case *kind.Pattern:
		return "must match the pattern " + cause.Want
	case *kind.Format:
		return "must have the format " + cause.Want
	case *kind.Minimum:
		return bound("at least", cause.Want)
	case *kind.Maximum:
		return bound("at most", cause.Want)
	case *kind.ExclusiveMinimum:
		return bound("above", cause.Want)
	case *kind.ExclusiveMaximum:
		return bound("below", cause.Want)
	case *kind.MultipleOf:
		return bound("a multiple of", cause.Want)
	case *kind.MinLength:
		return fmt.Sprintf("must have at least %d characters", cause.Want)
	case *kind.MaxLength:
		return fmt.Sprintf("must have at most %d characters", cause.Want)
	case *kind.MinItems:
		return fmt.Sprintf("must have at least %d items", cause.Want)
	case *kind.MaxItems:
		return fmt.Sprintf("must have at most %d items", cause.Want)
	case *kind.FalseSchema:
		return "is not allowed"
	}
	return "does not meet " + cmp.Or(strings.Join(cause.KeywordPath(), "."), "the schema")
}
