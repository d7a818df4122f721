package engine

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/BurntSushi/toml"
	"github.com/Masterminds/sprig/v3"
	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"
)

// refusal is a chart's own message, from fail or required.
type refusal struct {
	cause   Cause
	message string
}

func (r refusal) Error() string { return r.message }

// pureFunctions are Sprig's and Helm's, as far as they need nothing of a run. Nothing may change the map.
var pureFunctions = sync.OnceValue(func() template.FuncMap {
	functions := sprig.TxtFuncMap()
	delete(functions, "env")
	delete(functions, "expandenv")
	fromYAML := func(text []byte, into any) error { return yaml.Unmarshal(text, into) }
	maps.Copy(functions, template.FuncMap{
		"toYaml": orEmpty(toYAML), "mustToYaml": toYAML, "toYamlPretty": orEmpty(toPrettyYAML),
		"toJson": orEmpty(toJSON), "mustToJson": toJSON, "mustToToml": toTOML,
		"toToml": func(value any) string {
			text, err := toTOML(value)
			if err != nil {
				return err.Error()
			}
			return text
		},
		"fromYaml": toMap(fromYAML), "fromJson": toMap(json.Unmarshal), "fromToml": toMap(toml.Unmarshal),
		"fromYamlArray": toList(fromYAML), "fromJsonArray": toList(json.Unmarshal),
		"required":      required,
		"fail":          func(message string) (string, error) { return "", refusal{Refused, message} },
		"getHostByName": func(string) string { return "" },
		// Sprig's order is random.
		"keys": sortedKeys, "values": sortedValues,
		// Go's own are named so that they get limits too.
		"print": fmt.Sprint, "printf": fmt.Sprintf, "println": fmt.Sprintln,
		"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
	})
	return functions
})

func (r *run) limitedFunctions(extra template.FuncMap) template.FuncMap {
	functions := maps.Clone(pureFunctions())
	maps.Copy(functions, r.standIns())
	maps.Copy(functions, extra)
	r.limit(functions)
	return functions
}

func (r *run) functions() template.FuncMap {
	functions := r.limitedFunctions(nil)
	functions["include"], functions["tpl"] = r.include, r.tpl
	functions["lookup"] = func(_, _, _, _ string) map[string]any {
		r.hasLooked = !r.job.IsOffline
		return map[string]any{}
	}
	return functions
}

// result says what a function gives.
type result uint8

const (
	givesAny result = iota
	givesString
)

// functionNames has the result of each function that a template may call.
var functionNames = sync.OnceValue(func() map[string]any {
	names := map[string]any{"include": givesString, "tpl": givesString}
	for name := range strings.FieldsSeq("lookup and or not call index slice len eq ne lt le gt ge") {
		names[name] = givesAny
	}
	for name, function := range pureFunctions() {
		if names[name] = givesAny; reflect.TypeOf(function).Out(0).Kind() == reflect.String {
			names[name] = givesString
		}
	}
	return names
})

func required(message string, value any) (any, error) {
	if text, isText := value.(string); value == nil || isText && text == "" {
		return nil, refusal{Absent, message}
	}
	return value, nil
}

func toYAML(value any) (string, error) {
	text, err := yaml.Marshal(value)
	return strings.TrimSuffix(string(text), "\n"), err
}

func toPrettyYAML(value any) (string, error) {
	var text strings.Builder
	encoder := yamlv3.NewEncoder(&text)
	encoder.SetIndent(2)
	err := encoder.Encode(value)
	return strings.TrimSuffix(text.String(), "\n"), err
}

func toJSON(value any) (string, error) {
	text, err := json.Marshal(value)
	return string(text), err
}

func toTOML(value any) (string, error) {
	text, err := toml.Marshal(value)
	return string(text), err
}

// orEmpty makes an encoder give "" for an error, as Helm's do.
func orEmpty(encode func(any) (string, error)) func(any) string {
	return func(value any) string {
		if text, err := encode(value); err == nil {
			return text
		}
		return ""
	}
}

// toMap makes a decoder give its error under the key "Error", as Helm's do.
func toMap(decode func([]byte, any) error) func(string) map[string]any {
	return func(text string) map[string]any {
		fields := map[string]any{}
		if err := decode([]byte(text), &fields); err != nil {
			fields["Error"] = err.Error()
		}
		return fields
	}
}

// toList makes a decoder give its error as the only item, as Helm's do.
func toList(decode func([]byte, any) error) func(string) []any {
	return func(text string) []any {
		items := []any{}
		if err := decode([]byte(text), &items); err != nil {
			return []any{err.Error()}
		}
		return items
	}
}

func sortedKeys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func sortedValues(dict map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(dict) {
		values = append(values, dict[key])
	}
	return values
}
