package engine

import (
	"fmt"
	"maps"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
)

// nulls says what becomes of the keys whose value is null.
type nulls bool

const (
	keepNulls nulls = true
	dropNulls nulls = false
)

// coalesce adds the defaults of a chart and its subcharts to values. The module's own function
// is not used, since Helm 4.2 treats null otherwise: a null default is no key at all, and the
// user's null stays unless it removes a default.
func coalesce(chart *helmchart.Chart, values map[string]any) error {
	for key, preset := range chart.Values {
		value, isGiven := values[key]
		switch {
		case !isGiven && preset != nil:
			values[key] = copyValue(preset, dropNulls)
		case isGiven && value == nil:
			delete(values, key)
		case isMap(value) && isMap(preset):
			// A subchart's nulls wait for its own defaults.
			isSubchart := slices.ContainsFunc(chart.Dependencies(), func(subchart *helmchart.Chart) bool { return subchart.Name() == key })
			fill(asMap(value), copyMap(asMap(preset), nulls(isSubchart)), nulls(isSubchart))
		}
	}
	for _, subchart := range chart.Dependencies() {
		if _, isGiven := values[subchart.Name()]; !isGiven {
			values[subchart.Name()] = map[string]any{}
		}
		inner := asMap(values[subchart.Name()])
		if inner == nil {
			return fmt.Errorf("the values of the subchart %s must be a map", subchart.Name())
		}
		passGlobals(values, inner)
		if err := coalesce(subchart, inner); err != nil {
			return err
		}
	}
	return nil
}

// fill moves into values each of the presets that it lacks.
func fill(values, presets map[string]any, mode nulls) {
	for key, preset := range presets {
		value, isGiven := values[key]
		switch {
		case !isGiven:
			values[key] = preset
		case value == nil && preset != nil && mode == dropNulls:
			delete(values, key)
		case isMap(value) && isMap(preset):
			fill(asMap(value), asMap(preset), mode)
		}
	}
}

// passGlobals lays a chart's globals over those of a subchart. Where only one is a map, the subchart's stays.
func passGlobals(outer, inner map[string]any) {
	for _, values := range [...]map[string]any{outer, inner} {
		if globals, isGiven := values[common.GlobalKey]; isGiven && !isMap(globals) {
			return
		}
	}
	globals := asMap(inner[common.GlobalKey])
	if globals == nil {
		globals = map[string]any{}
		inner[common.GlobalKey] = globals
	}
	for key, value := range asMap(outer[common.GlobalKey]) {
		if own, isGiven := globals[key]; isGiven && isMap(own) != isMap(value) {
			continue
		}
		if isMap(value) {
			value = maps.Clone(asMap(value))
			fill(asMap(value), asMap(globals[key]), keepNulls)
		}
		globals[key] = value
	}
}

func asMap(value any) map[string]any {
	fields, _ := value.(map[string]any)
	return fields
}

func isMap(value any) bool { return asMap(value) != nil }

// copyMap returns a deep copy, since templates change their values.
func copyMap(fields map[string]any, mode nulls) map[string]any {
	copied := make(map[string]any, len(fields))
	for key, value := range fields {
		if value != nil || mode == keepNulls {
			copied[key] = copyValue(value, mode)
		}
	}
	return copied
}

func copyValue(value any, mode nulls) any {
	switch value := value.(type) {
	case map[string]any:
		return copyMap(value, mode)
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			copied[i] = copyValue(item, keepNulls)
		}
		return copied
	}
	return value
}
